package dev.rtb.pipeline;

import dev.rtb.api.PodMutation;
import dev.rtb.api.Settings;
import dev.rtb.pipeline.internal.Json;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** An immutable snapshot of a valid config. A reload makes a new one. */
public final class Config {
  /** The configured features, in the order in which they run. */
  final Map<String, PodMutation> mutations;

  /** The features that have a mutator, configured or not. */
  final Set<String> provided;

  final NamespaceRules namespaces;
  final Set<String> optOutAllowed;

  /** The annotation prefix with its slash. */
  final String keyPrefix;

  final List<String> markers;

  /** The kinds of failure whose stack trace has been logged under this config. */
  final Set<String> traced = ConcurrentHashMap.newKeySet();

  private final Map<String, ConfigNode> sections;

  Config(
      Map<String, PodMutation> mutations,
      Map<String, ConfigNode> sections,
      Set<String> provided,
      NamespaceRules namespaces,
      Set<String> optOutAllowed,
      String annotationPrefix,
      List<String> markers) {
    this.mutations = Collections.unmodifiableMap(mutations);
    this.sections = sections;
    this.provided = provided;
    this.namespaces = namespaces;
    this.optOutAllowed = optOutAllowed;
    this.keyPrefix = annotationPrefix + "/";
    this.markers = markers;
  }

  /** Returns the features that have a section, in the order in which they run. */
  public Set<String> features() {
    return mutations.keySet();
  }

  /** Returns the prefix of the opt-in annotations, without the slash. */
  public String annotationPrefix() {
    return keyPrefix.substring(0, keyPrefix.length() - 1);
  }

  /** Returns a fresh view of a feature's section, for one thread; absent if it has none. */
  public Optional<Settings> settings(String feature) {
    return Optional.ofNullable(sections.get(feature))
        .map(node -> new Section(node, "features." + feature, new Problems("config")));
  }

  /** Tells whether a feature is on in a namespace, for a Pod that has no annotation of its own. */
  public boolean optsIn(String feature, String namespace, Map<String, String> annotations) {
    return mutations.containsKey(feature)
        && new OptIn(this, namespace, Json.NULL, () -> annotations, warning -> {})
            .decide(feature)
            .on();
  }
}
