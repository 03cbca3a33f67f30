package dev.rtb.controllers.internal;

import static java.util.stream.Collectors.toUnmodifiableSet;

import com.google.gson.JsonArray;
import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;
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

  static Stored of(Kind kind, JsonObject object) {
    return of(kind, object, UnaryOperator.identity());
  }

  static Stored of(Kind kind, JsonObject object, UnaryOperator<Content> share) {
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
        share.apply(
            new Content(
                kind,
                text(object.get("type")),
                strings(object.get("data")),
                strings(object.get("binaryData")))));
  }

  private static String text(@Nullable JsonElement value) {
    return value != null && value.isJsonPrimitive() ? value.getAsString() : "";
  }

  private static Map<String, String> strings(@Nullable JsonElement value) {
    var map = new HashMap<String, String>();
    if (value instanceof JsonObject object) {
      object.asMap().forEach((key, member) -> map.put(key, text(member)));
    }
    return Map.copyOf(map);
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
