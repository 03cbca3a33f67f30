package dev.rtb.mutators.internal;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Patterns in which {@code *} is any text, slashes included, and {@code ?} is one character. */
final class Globs {
  private final Set<String> literals = new HashSet<>();
  private final List<String> patterns = new ArrayList<>();

  Globs(List<String> globs) {
    for (String glob : globs) {
      if (glob.contains("*") || glob.contains("?")) {
        patterns.add(glob);
      } else {
        literals.add(glob);
      }
    }
  }

  boolean match(String text) {
    for (String pattern : patterns) {
      if (matches(pattern, text)) {
        return true;
      }
    }
    return !literals.isEmpty() && literals.contains(text);
  }

  // Only the latest star is ever retried, so no image can make this take exponential time.
  private static boolean matches(String pattern, String text) {
    int p = 0;
    int t = 0;
    int afterStar = -1;
    int retry = 0;
    while (t < text.length()) {
      boolean more = p < pattern.length();
      if (more && pattern.charAt(p) == '*') {
        afterStar = ++p;
        retry = t;
      } else if (more && (pattern.charAt(p) == '?' || pattern.charAt(p) == text.charAt(t))) {
        p++;
        t++;
      } else if (afterStar >= 0) {
        p = afterStar;
        t = ++retry;
      } else {
        return false;
      }
    }
    while (p < pattern.length() && pattern.charAt(p) == '*') {
      p++;
    }
    return p == pattern.length();
  }
}
