package dev.rtb.mutators.internal;

import java.util.Locale;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A registry, or a place in one, as named in the config.
 *
 * @param host in lower case
 * @param path whole segments; empty for the whole registry
 * @param written the text as typed, without a trailing slash
 */
record Prefix(String host, String path, String written) {

  /** Returns null, having told {@code problems} why, if the text is not a host and a path. */
  static @Nullable Prefix parse(String text, boolean normalize, Consumer<String> problems) {
    String written = text.endsWith("/") ? text.substring(0, text.length() - 1) : text;
    int slash = written.indexOf('/');
    String host = slash < 0 ? written : written.substring(0, slash);
    String path = slash < 0 ? "" : written.substring(slash + 1);
    String problem = null;
    if (written.contains("://")) {
      problem = "has a scheme; write \"" + written.substring(written.indexOf("://") + 3) + "\"";
    } else if (written.contains("*")) {
      problem = "has a wildcard; remove it: a host or path stands for everything below it";
    } else if (!ReferenceSyntax.looksLikeHost(host)) {
      problem =
          "does not start with a registry host; write one with a dot or a port, such as"
              + " mirror.example/team or docker.io/library";
    } else if (!ReferenceSyntax.isHost(host)) {
      problem = "has a malformed host; write HOST[:PORT][/PATH], such as mirror.example:5000/team";
    } else if (path.contains(":") || path.contains("@")) {
      problem = "has a tag or digest; remove it: every image keeps its own";
    } else if (slash >= 0 && !ReferenceSyntax.isPath(path)) {
      problem = "has a malformed path; use lower-case letters and digits, joined by / . _ or -";
    }
    if (problem != null) {
      problems.accept('"' + text + "\" " + problem);
      return null;
    }
    String lower = host.toLowerCase(Locale.ROOT);
    return new Prefix(normalize ? ImageReference.normalizeHost(lower) : lower, path, written);
  }

  /** Tells whether the other prefix is this one, or lies below it. */
  boolean contains(Prefix other) {
    return host.equals(other.host)
        && (path.isEmpty() || other.path.equals(path) || other.path.startsWith(path + "/"));
  }

  boolean isSamePlace(Prefix other) {
    return host.equals(other.host) && path.equals(other.path);
  }
}
