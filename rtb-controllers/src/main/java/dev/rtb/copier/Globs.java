package dev.rtb.copier;

import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.regex.Pattern;

/** Names in which {@code *} stands for any text, and {@code ?} for one character. */
final class Globs {
  private final List<String> globs;
  private final Pattern any;

  Globs(List<String> globs) {
    this.globs = List.copyOf(globs);
    this.any =
        Pattern.compile(
            globs.stream()
                .map(glob -> Pattern.quote(glob).replace("*", "\\E.*\\Q").replace("?", "\\E.\\Q"))
                .collect(joining("|")));
  }

  boolean matches(String name) {
    return !globs.isEmpty() && any.matcher(name).matches();
  }

  List<String> plainNames() {
    return globs.stream().filter(glob -> !glob.contains("*") && !glob.contains("?")).toList();
  }

  boolean hasWildcards() {
    return plainNames().size() < globs.size();
  }
}
