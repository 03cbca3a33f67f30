package dev.rtb.pipeline;

import com.google.common.base.CharMatcher;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** The config's {@code namespaces}: which features are on where, by name or by glob. */
final class NamespaceRules {
  private static final CharMatcher WILDCARD = CharMatcher.anyOf("*?");
  private static final int MAX_REMEMBERED = 10_000;

  private final Map<String, Set<String>> byName = new HashMap<>();
  private final Map<String, Set<String>> byGlob = new HashMap<>();

  // Answers are remembered so that a request's cost does not grow with the number of globs.
  private final Map<String, Set<String>> answers = new ConcurrentHashMap<>();

  NamespaceRules(Map<String, Set<String>> rules) {
    rules.forEach((key, set) -> (WILDCARD.matchesAnyOf(key) ? byGlob : byName).put(key, set));
  }

  static boolean isValid(String nameOrGlob) {
    return Names.isDnsSubdomain(WILDCARD.replaceFrom(nameOrGlob, 'x'));
  }

  Set<String> featuresOf(String namespace) {
    if (byGlob.isEmpty()) {
      return byName.getOrDefault(namespace, Set.of());
    }
    Set<String> features = answers.get(namespace);
    if (features == null) {
      if (answers.size() >= MAX_REMEMBERED) {
        answers.clear();
      }
      features = addUp(namespace);
      answers.put(namespace, features);
    }
    return features;
  }

  private Set<String> addUp(String namespace) {
    Set<String> features = new HashSet<>(byName.getOrDefault(namespace, Set.of()));
    byGlob.forEach(
        (glob, more) -> {
          if (matches(glob, namespace)) {
            features.addAll(more);
          }
        });
    return Set.copyOf(features);
  }

  /** Backtracks to the last star alone, so no glob takes exponential time as a regex could. */
  private static boolean matches(String glob, String name) {
    int g = 0;
    int star = -1;
    int resume = 0;
    for (int n = 0; n < name.length(); ) {
      char c = g < glob.length() ? glob.charAt(g) : '\0';
      if (c == '*') {
        star = g++;
        resume = n;
      } else if (c == '?' || c == name.charAt(n)) {
        g++;
        n++;
      } else if (star >= 0) {
        g = star + 1;
        n = ++resume;
      } else {
        return false;
      }
    }
    return CharMatcher.is('*').matchesAllOf(glob.substring(Math.min(g, glob.length())));
  }
}
