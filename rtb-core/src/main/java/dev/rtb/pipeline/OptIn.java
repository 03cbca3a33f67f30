package dev.rtb.pipeline;

import dev.rtb.pipeline.Outcome.Decision;
import dev.rtb.pipeline.internal.Json;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Decides which features are on for one Pod. */
final class OptIn {
  static final String ALL = "all";

  private static final Decision LISTED = new Decision(true, "the config lists the namespace");
  private static final Decision UNSET =
      new Decision(false, "the config does not list the namespace, and no annotation asks for it");

  private final Config config;
  private final Set<String> listed;
  private final Consumer<String> warn;
  private final Map<String, Boolean> ofPod = new HashMap<>();
  private final Supplier<Map<String, String>> namespaceAnnotations;
  private @Nullable Map<String, Boolean> ofNamespace;

  OptIn(
      Config config,
      String namespace,
      Json podAnnotations,
      Supplier<Map<String, String>> namespaceAnnotations,
      Consumer<String> warn) {
    this.config = config;
    this.listed = config.namespaces.featuresOf(namespace);
    this.namespaceAnnotations = namespaceAnnotations;
    this.warn = warn;
    if (podAnnotations instanceof Json.Obj annotations) {
      for (int i = 0; i < annotations.size(); i++) {
        if (annotations.name(i).startsWith(config.keyPrefix)) {
          read("Pod", annotations.name(i), annotations.get(i).textOr(""), ofPod);
        }
      }
    }
  }

  /** Throws if the decision rests on the namespace and that cannot be read. */
  Decision decide(String feature) {
    Decision pod = byAnnotation("Pod", ofPod, feature);
    if (listed.contains(feature)) {
      if (pod == null || pod.on()) {
        return LISTED;
      }
      if (config.optOutAllowed.contains(feature)) {
        return pod;
      }
      warn.accept(feature + ": the Pod cannot decline this feature in this namespace");
      return LISTED;
    }
    if (pod != null) {
      return pod;
    }
    Decision namespace = byAnnotation("namespace", ofNamespace(), feature);
    return namespace != null ? namespace : UNSET;
  }

  private Map<String, Boolean> ofNamespace() {
    if (ofNamespace == null) {
      Map<String, Boolean> choices = new HashMap<>();
      namespaceAnnotations
          .get()
          .forEach(
              (key, value) -> {
                if (key.startsWith(config.keyPrefix)) {
                  read("namespace", key, value, choices);
                }
              });
      ofNamespace = choices;
    }
    return ofNamespace;
  }

  private @Nullable Decision byAnnotation(
      String owner, Map<String, Boolean> choices, String feature) {
    String name = choices.containsKey(feature) ? feature : ALL;
    Boolean on = choices.get(name);
    return on == null
        ? null
        : new Decision(on, "the " + owner + " has " + config.keyPrefix + name + "=" + on);
  }

  private void read(String owner, String key, String value, Map<String, Boolean> choices) {
    String name = key.substring(config.keyPrefix.length());
    boolean on = value.equalsIgnoreCase("true");
    String problem = null;
    if (!name.equals(ALL) && !config.provided.contains(name)) {
      problem = "unknown feature" + Suggestion.among(config.provided, name);
    } else if (!on && !value.equalsIgnoreCase("false")) {
      problem = "the value must be \"true\" or \"false\"";
    } else if (on && !name.equals(ALL) && !config.features().contains(name)) {
      problem = "the feature is not configured in this cluster";
    } else {
      choices.put(name, on);
    }
    if (problem != null) {
      warn.accept("the " + owner + "'s annotation " + key + " is ignored: " + problem);
    }
  }
}
