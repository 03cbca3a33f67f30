package dev.rtb.controllers.internal;

import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeSet;

/**
 * What a Secret or ConfigMap holds, as on the wire: maps of {@code byte[]} compare by identity.
 *
 * @param type a Secret's type; empty for a ConfigMap
 * @param data base64 for a Secret, text for a ConfigMap
 * @param binaryData a ConfigMap's base64 values
 */
public record Content(
    Kind kind, String type, Map<String, String> data, Map<String, String> binaryData) {

  public Content {
    data = Map.copyOf(data);
    binaryData = Map.copyOf(binaryData);
  }

  /** Returns a Secret's content; the usual type is {@code Opaque}. */
  public static Content secret(String type, Map<String, byte[]> data) {
    Map<String, String> encoded = Maps.transformValues(data, Base64.getEncoder()::encodeToString);
    return new Content(Kind.SECRET, type.isEmpty() ? "Opaque" : type, encoded, Map.of());
  }

  /** Returns a ConfigMap's content. */
  public static Content configMap(Map<String, String> data) {
    return new Content(Kind.CONFIG_MAP, "", data, Map.of());
  }

  /** Returns the sorted keys that are in one alone, or whose values differ. */
  public List<String> differingKeys(Content other) {
    var keys = new TreeSet<String>();
    keys.addAll(Sets.union(data.keySet(), binaryData.keySet()));
    keys.addAll(Sets.union(other.data.keySet(), other.binaryData.keySet()));
    keys.removeIf(
        key ->
            Objects.equals(data.get(key), other.data.get(key))
                && Objects.equals(binaryData.get(key), other.binaryData.get(key)));
    return List.copyOf(keys);
  }

  /** Names the keys, and never a value. */
  @Override
  public String toString() {
    return kind + " with " + new TreeSet<>(Sets.union(data.keySet(), binaryData.keySet()));
  }
}
