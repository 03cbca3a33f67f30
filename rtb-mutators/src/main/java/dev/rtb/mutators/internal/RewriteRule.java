package dev.rtb.mutators.internal;

import org.jspecify.annotations.Nullable;

/** One entry of {@code overrides}, under its key as typed. */
record RewriteRule(String key, Prefix source, Prefix target) {

  /** A rule from a place to itself exempts that place from a shorter rule. */
  boolean keeps() {
    return source.isSamePlace(target);
  }

  /** Moves an image that lies under the source; null if the result would not be a usable name. */
  @Nullable String move(ImageReference image) {
    int matched = source.path().length();
    String rest = matched == 0 ? "/" + image.path() : image.path().substring(matched);
    // A bare host would read as a Docker Hub image, and docker.io/x as docker.io/library/x.
    boolean meansAnotherImage =
        rest.isEmpty()
            && (target.path().isEmpty()
                || (target.host().equals(ImageReference.DOCKER_HUB)
                    && !target.path().contains("/")));
    if (meansAnotherImage
        || target.written().length() + rest.length() > ReferenceSyntax.MAX_NAME_LENGTH) {
      return null;
    }
    return target.written() + rest + image.suffix();
  }
}
