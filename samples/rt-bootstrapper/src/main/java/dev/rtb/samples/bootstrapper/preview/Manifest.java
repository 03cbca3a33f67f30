package dev.rtb.samples.bootstrapper.preview;

import dev.rtb.samples.bootstrapper.document.Documents;
import dev.rtb.samples.bootstrapper.document.InputException;
import dev.rtb.samples.bootstrapper.document.Value;
import java.text.Normalizer;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** One Kubernetes object of the input. */
public record Manifest(String file, Value value) {
  private static final List<String> TEMPLATE = List.of("spec", "template");

  /** Keyed with the group, since custom resources reuse such names as Job and StatefulSet. */
  private static final Map<String, List<String>> POD_PATHS =
      Map.of(
          "/Pod", List.of(),
          "/ReplicationController", TEMPLATE,
          "apps/Deployment", TEMPLATE,
          "apps/StatefulSet", TEMPLATE,
          "apps/DaemonSet", TEMPLATE,
          "apps/ReplicaSet", TEMPLATE,
          "batch/Job", TEMPLATE,
          "batch/CronJob", List.of("spec", "jobTemplate", "spec", "template"));

  /** Returns the objects of a file in order, with lists replaced by their items. */
  static List<Manifest> allIn(String file, Documents documents) {
    List<Manifest> manifests = new ArrayList<>();
    documents.values().forEach(document -> collect(file, document, manifests));
    return manifests;
  }

  private static void collect(String file, Value value, List<Manifest> manifests) {
    if (value instanceof Value.Sequence) {
      value.items().forEach(item -> collect(file, item, manifests));
      return;
    }
    for (String key : List.of("kind", "apiVersion")) {
      if (!(value.get(key) instanceof Value.Text text) || text.text().isEmpty()) {
        throw new InputException(
            file, value.line(), "not a Kubernetes object: it has no \"" + key + "\"");
      }
    }
    String kind = value.textOf("kind");
    boolean unnamed = value.get("metadata").get("name").isNull();
    boolean hasItems = value.members().containsKey("items");
    if (!kind.equals("List") && !(kind.endsWith("List") && unnamed && hasItems)) {
      manifests.add(new Manifest(file, value));
      return;
    }
    Value items = value.get("items");
    if (!(items instanceof Value.Sequence) && !items.isNull()) {
      throw new InputException(file, items.line(), "\"items\" must be a list of objects");
    }
    items.items().forEach(item -> collect(file, typed(item, value), manifests));
  }

  /** The API server leaves the type out of the items of a PodList and its like. */
  private static Value typed(Value item, Value list) {
    if (!(item instanceof Value.Mapping) || item.members().containsKey("kind")) {
      return item;
    }
    Map<String, Value> members = new LinkedHashMap<>();
    members.put("apiVersion", list.get("apiVersion"));
    members.put("kind", Value.of(list.textOf("kind").replaceFirst("List$", "")));
    members.putAll(item.members());
    return new Value.Mapping(item.line(), members);
  }

  /** Returns the keys that lead to the Pod or Pod template; absent for any other kind. */
  Optional<List<String>> podPath() {
    return Optional.ofNullable(POD_PATHS.get(groupAndKind()));
  }

  /** Returns the built-in type that this was probably meant to be; absent if it is exactly one. */
  Optional<String> nearMiss() {
    boolean custom = value.textOf("apiVersion").matches(".*\\..*/.*");
    if (custom || isNamespace() || podPath().isPresent()) {
      return Optional.empty();
    }
    String letters = Normalizer.normalize(kind(), Normalizer.Form.NFKC).replaceAll("\\W", "");
    return Stream.concat(POD_PATHS.keySet().stream(), Stream.of("/Namespace", "/List"))
        .filter(type -> type.substring(type.indexOf('/') + 1).equalsIgnoreCase(letters))
        .map(type -> type.replace("/", type.startsWith("/") ? "v1 " : "/v1 "))
        .findFirst();
  }

  boolean isNamespace() {
    return groupAndKind().equals("/Namespace");
  }

  String kind() {
    return value.textOf("kind");
  }

  String name() {
    Value metadata = value.get("metadata");
    String name = metadata.textOf("name");
    return name.isEmpty() ? metadata.textOf("generateName") + "*" : name;
  }

  String namespaceOr(String fallback) {
    String namespace = value.get("metadata").textOf("namespace");
    return namespace.isEmpty() ? fallback : namespace;
  }

  String place() {
    return file + ":" + value.line();
  }

  private String groupAndKind() {
    String apiVersion = value.textOf("apiVersion");
    return apiVersion.substring(0, Math.max(apiVersion.indexOf('/'), 0)) + "/" + kind();
  }
}
