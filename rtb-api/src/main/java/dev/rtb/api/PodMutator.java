package dev.rtb.api;

/**
 * One feature that adapts Pods.
 *
 * <p>A mutator runs only if the config has a section for its {@link #feature()}, and only on Pods
 * for which the feature is on. The framework decides that, limits what may change on an update, and
 * undoes the edits of a mutator that throws.
 */
public interface PodMutator {

  /**
   * Returns the feature's name: its config key, annotation suffix and metric label. It is made of
   * lower-case letters, digits and dashes, has at most 63 characters, and is not {@code all}.
   */
  String feature();

  /**
   * Returns the place in the pipeline; lower runs first, and ties go by feature name.
   *
   * <p>The default, 0, runs before the registry rewrite (1000) and the other built-in features
   * (2000), so that they adapt an injected sidecar too.
   */
  default int order() {
    return 0;
  }

  /**
   * Reads the feature's config section. Called at every load, so it should have no side effects.
   *
   * <p>Read every key here, not in the returned mutation: a key that was not read is reported as
   * unknown. To reject a value, throw {@link Settings#invalid}.
   */
  PodMutation configure(Settings settings);
}
