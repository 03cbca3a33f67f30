package dev.rtb.controllers.internal;

import static java.util.stream.Collectors.toUnmodifiableSet;

import com.google.gson.JsonArray;
import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import io.kubernetes.client.common.KubernetesObject;
import io.kubernetes.client.openapi.models.V1ConfigMap;
import io.kubernetes.client.openapi.models.V1ObjectMeta;
import io.kubernetes.client.openapi.models.V1OwnerReference;
import io.kubernetes.client.openapi.models.V1Secret;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * One version of a Secret or ConfigMap in the cluster.
 *
 * @param fieldManagers empty for an object from an informer
 */
public record Stored(
    String namespace,
    String name,
    String uid,
    String resourceVersion,
    Map<String, String> labels,
    Map<String, String> annotations,
    Set<String> ownerUids,
    Set<String> fieldManagers,
    boolean immutable,
    Content content) {

  /** Reads a {@code V1Secret} or a {@code V1ConfigMap}. */
  public static Stored of(KubernetesObject object) {
    Content content;
    Boolean immutable;
    if (object instanceof V1Secret secret) {
      Map<String, byte[]> data = Objects.requireNonNullElse(secret.getData(), Map.of());
      content = Content.secret(Objects.requireNonNullElse(secret.getType(), ""), data);
      immutable = secret.getImmutable();
    } else {
      var map = (V1ConfigMap) object;
      content =
          new Content(
              Kind.CONFIG_MAP, "", orEmpty(map.getData()), Content.encode(map.getBinaryData()));
      immutable = map.getImmutable();
    }
    V1ObjectMeta meta = object.getMetadata();
    List<V1OwnerReference> owners =
        Objects.requireNonNullElse(meta.getOwnerReferences(), List.of());
    return new Stored(
        Objects.requireNonNull(meta.getNamespace()),
        Objects.requireNonNull(meta.getName()),
        Objects.requireNonNull(meta.getUid()),
        Objects.requireNonNull(meta.getResourceVersion()),
        orEmpty(meta.getLabels()),
        orEmpty(meta.getAnnotations()),
        owners.stream().map(V1OwnerReference::getUid).collect(toUnmodifiableSet()),
        Set.of(),
        Boolean.TRUE.equals(immutable),
        content);
  }

  static Stored of(Kind kind, JsonObject object) {
    JsonObject meta = object.getAsJsonObject("metadata");
    return new Stored(
        text(meta.get("namespace")),
        text(meta.get("name")),
        text(meta.get("uid")),
        text(meta.get("resourceVersion")),
        strings(meta.get("labels")),
        strings(meta.get("annotations")),
        column(meta.get("ownerReferences"), "uid"),
        column(meta.get("managedFields"), "manager"),
        text(object.get("immutable")).equals("true"),
        new Content(
            kind,
            text(object.get("type")),
            strings(object.get("data")),
            strings(object.get("binaryData"))));
  }

  private static Map<String, String> orEmpty(@Nullable Map<String, String> map) {
    return map == null ? Map.of() : map;
  }

  private static String text(@Nullable JsonElement value) {
    return value != null && value.isJsonPrimitive() ? value.getAsString() : "";
  }

  private static Map<String, String> strings(@Nullable JsonElement value) {
    var map = new HashMap<String, String>();
    if (value instanceof JsonObject object) {
      object.asMap().forEach((key, member) -> map.put(key, text(member)));
    }
    return map;
  }

  private static Set<String> column(@Nullable JsonElement rows, String key) {
    return rows instanceof JsonArray array
        ? array.asList().stream()
            .map(row -> text(row.getAsJsonObject().get(key)))
            .collect(toUnmodifiableSet())
        : Set.of();
  }

  /** Leaves out the annotations: kubectl's last-applied one holds the data. */
  @Override
  public String toString() {
    return content.kind() + " " + namespace + "/" + name;
  }
}
