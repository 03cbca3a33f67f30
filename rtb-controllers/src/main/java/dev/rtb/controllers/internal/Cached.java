package dev.rtb.controllers.internal;

import com.google.common.collect.Interner;
import com.google.common.collect.Interners;
import com.google.gson.JsonDeserializationContext;
import com.google.gson.JsonDeserializer;
import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import com.google.gson.annotations.JsonAdapter;
import io.kubernetes.client.common.KubernetesObject;
import io.kubernetes.client.openapi.models.V1ObjectMeta;
import java.lang.reflect.Type;
import java.util.Set;

/**
 * A Secret or ConfigMap in an informer. Unlike a model it keeps the fields that nobody knows, so
 * the {@link Writer} can replace it without reading it first.
 */
@JsonAdapter(Cached.Reader.class)
public final class Cached implements KubernetesObject {
  /** A thousand copies of one CA bundle would otherwise fill the heap. */
  private static final Interner<Content> CONTENTS = Interners.newWeakInterner();

  private final Stored stored;
  private final String remainder;

  private Cached(Stored stored, String remainder) {
    this.stored = stored;
    this.remainder = remainder;
  }

  /** Returns this version, without its field managers. */
  public Stored stored() {
    return stored;
  }

  /** Returns the JSON without what {@link Desired#onto} sets, or the API server keeps by itself. */
  JsonObject remainder() {
    return JsonParser.parseString(remainder).getAsJsonObject();
  }

  @Override
  public V1ObjectMeta getMetadata() {
    return new V1ObjectMeta()
        .namespace(stored.namespace())
        .name(stored.name())
        .uid(stored.uid())
        .resourceVersion(stored.resourceVersion());
  }

  @Override
  public String getApiVersion() {
    return "v1";
  }

  @Override
  public String getKind() {
    return stored.content().kind().toString();
  }

  /** Does nothing. client-java's reflector looks for this by name, and warns if it is absent. */
  public void setKind(String kind) {}

  /** Does nothing, as {@link #setKind}. */
  public void setApiVersion(String apiVersion) {}

  static final class Reader implements JsonDeserializer<Cached> {
    @Override
    public Cached deserialize(JsonElement json, Type type, JsonDeserializationContext context) {
      JsonObject object = json.getAsJsonObject();
      boolean secret = object.get("kind").getAsString().equals(Kind.SECRET.toString());
      JsonObject metadata = object.getAsJsonObject("metadata");
      metadata.remove("managedFields");
      Stored stored = Stored.of(secret ? Kind.SECRET : Kind.CONFIG_MAP, object, CONTENTS::intern);
      metadata.keySet().removeAll(Set.of("labels", "annotations"));
      object.keySet().removeAll(Set.of("data", "binaryData"));
      return new Cached(stored, object.toString());
    }
  }
}
