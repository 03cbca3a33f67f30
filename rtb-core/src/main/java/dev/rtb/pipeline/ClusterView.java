package dev.rtb.pipeline;

import java.util.Map;

/** What the pipeline knows of the cluster. It asks only when a decision or a mutator needs to. */
@FunctionalInterface
public interface ClusterView {

  /** Returns a view in which namespaces have no labels or annotations, and every API is served. */
  static ClusterView offline() {
    Namespace bare = new Namespace(Map.of(), Map.of());
    return name -> bare;
  }

  /**
   * Returns a namespace's metadata. If that cannot be read it must throw, which fails the features
   * that depend on it; a guess could leave a Pod unadapted without a trace.
   */
  Namespace namespace(String name);

  /** Tells whether the cluster serves a resource; yes by default. Throws if that is not known. */
  default boolean serves(String group, String resource) {
    return true;
  }

  /**
   * A namespace's metadata.
   *
   * @param labels its labels
   * @param annotations its annotations
   */
  record Namespace(Map<String, String> labels, Map<String, String> annotations) {
    /** Copies both maps. */
    public Namespace {
      labels = Map.copyOf(labels);
      annotations = Map.copyOf(annotations);
    }
  }
}
