package dev.rtb.pipeline;

import com.google.common.base.CharMatcher;

/** Kubernetes' rules for names. Edits are checked against them, so they use no regex. */
final class Names {
  private static final CharMatcher LOWER =
      CharMatcher.inRange('a', 'z').or(CharMatcher.inRange('0', '9')).precomputed();
  private static final CharMatcher DNS = LOWER.or(CharMatcher.is('-')).precomputed();
  private static final CharMatcher ALPHANUMERIC =
      LOWER.or(CharMatcher.inRange('A', 'Z')).precomputed();
  private static final CharMatcher LABEL = ALPHANUMERIC.or(CharMatcher.anyOf("-_.")).precomputed();
  private static final CharMatcher ENV =
      CharMatcher.inRange(' ', '~').and(CharMatcher.isNot('=')).precomputed();

  private Names() {}

  static boolean isDnsLabel(String name) {
    return name.length() <= 63 && matches(name, 0, name.length(), LOWER, DNS);
  }

  static boolean isDnsSubdomain(String name) {
    int start = 0;
    for (int dot = name.indexOf('.'); dot >= 0; dot = name.indexOf('.', start)) {
      if (!matches(name, start, dot, LOWER, DNS)) {
        return false;
      }
      start = dot + 1;
    }
    return name.length() <= 253 && matches(name, start, name.length(), LOWER, DNS);
  }

  /** Tells whether this is a valid label or annotation key. */
  static boolean isQualified(String key) {
    int slash = key.indexOf('/');
    return (slash < 0 || isDnsSubdomain(key.substring(0, slash)))
        && key.length() - slash - 1 <= 63
        && matches(key, slash + 1, key.length(), ALPHANUMERIC, LABEL);
  }

  static boolean isLabelValue(String value) {
    return value.isEmpty()
        || (value.length() <= 63 && matches(value, 0, value.length(), ALPHANUMERIC, LABEL));
  }

  static boolean isEnvName(String name) {
    return !name.isEmpty() && ENV.matchesAllOf(name);
  }

  private static boolean matches(
      String text, int start, int end, CharMatcher ends, CharMatcher middle) {
    for (int i = start; i < end; i++) {
      if (!(i == start || i == end - 1 ? ends : middle).matches(text.charAt(i))) {
        return false;
      }
    }
    return start < end;
  }
}
