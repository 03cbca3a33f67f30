package dev.rtb.samples.etcd;

import com.google.gson.Gson;
import com.google.gson.JsonArray;
import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The volumes, mounts and variables that give a Pod's first container the copies. */
record Mounts(String configMap, String secret, String metricsUrl) {
  private static final Gson GSON = new Gson();
  private static final int MODE = 0b100_100_000; // 0440
  private static final String CA = "etcd-ca";
  private static final String CA_PATH = "/etc/etcd-metrics-ca";
  private static final String CLIENT = "etcd-client-cert";
  private static final String CLIENT_PATH = "/etc/etcd-client";

  /** Adds them to a Pod spec or takes them away, and leaves all else as it is. */
  void set(JsonObject pod, boolean present) {
    JsonObject container = pod.getAsJsonArray("containers").get(0).getAsJsonObject();
    if (!present && !mounts(container, CA, CA_PATH) && !mounts(container, CLIENT, CLIENT_PATH)) {
      return; // Variables and volumes of these names are then the user's own.
    }
    for (var variable :
        List.of(
            Map.of("name", "ETCD_CA_FILE", "value", CA_PATH + "/ca-bundle.crt"),
            Map.of("name", "ETCD_METRICS_URL", "value", metricsUrl),
            Map.of("name", "ETCD_REQUEST_TIMEOUT", "value", "15s"),
            Map.of("name", "ETCD_CERT_FILE", "value", CLIENT_PATH + "/tls.crt"),
            Map.of("name", "ETCD_KEY_FILE", "value", CLIENT_PATH + "/tls.key"))) {
      set(container, "env", variable, present);
    }
    set(
        container,
        "volumeMounts",
        Map.of("name", CA, "mountPath", CA_PATH, "readOnly", true),
        present);
    set(
        container,
        "volumeMounts",
        Map.of("name", CLIENT, "mountPath", CLIENT_PATH, "readOnly", true),
        present);
    // The API server refuses to lose a volume that another container still mounts.
    set(
        pod,
        "volumes",
        Map.of("name", CA, "configMap", Map.of("name", configMap, "defaultMode", MODE)),
        present || isMounted(pod, CA));
    set(
        pod,
        "volumes",
        Map.of("name", CLIENT, "secret", Map.of("secretName", secret, "defaultMode", MODE)),
        present || isMounted(pod, CLIENT));
  }

  private static void set(JsonObject parent, String list, Map<String, ?> value, boolean present) {
    JsonObject entry = GSON.toJsonTree(value).getAsJsonObject();
    JsonArray entries = array(parent, list);
    List<JsonElement> all = entries.asList();
    String name = entry.get("name").getAsString();
    if (!present) {
      all.removeIf(other -> isNamed(other, name));
    } else if (all.stream().noneMatch(other -> isNamed(other, name))) {
      all.add(entry);
      parent.add(list, entries);
    } else {
      all.replaceAll(other -> isNamed(other, name) ? entry : other);
    }
  }

  private static boolean mounts(JsonObject container, String volume, String path) {
    return array(container, "volumeMounts").asList().stream()
        .filter(mount -> isNamed(mount, volume))
        .anyMatch(mount -> mount.getAsJsonObject().get("mountPath").getAsString().equals(path));
  }

  private static boolean isMounted(JsonObject pod, String volume) {
    return Stream.of("initContainers", "containers")
        .flatMap(list -> array(pod, list).asList().stream())
        .flatMap(container -> array(container.getAsJsonObject(), "volumeMounts").asList().stream())
        .anyMatch(mount -> isNamed(mount, volume));
  }

  private static boolean isNamed(JsonElement entry, String name) {
    return entry.getAsJsonObject().get("name").getAsString().equals(name);
  }

  private static JsonArray array(JsonObject parent, String key) {
    return parent.get(key) instanceof JsonArray array ? array : new JsonArray();
  }
}
