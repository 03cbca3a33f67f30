package dev.rtb.copier;

import com.google.common.base.Splitter;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Label selectors as kubectl takes them, tested against cached objects. */
final class Selector {
  private static final Splitter TERMS = Splitter.onPattern(",(?![^(]*\\))").trimResults();
  private static final Pattern EQUALITY = Pattern.compile("([^\\s!=]+)\\s*(==?|!=)\\s*(\\S*)");
  private static final Pattern SET = Pattern.compile("(\\S+)\\s+(in|notin)\\s*\\((.*)\\)");

  private Selector() {}

  /** As in Kubernetes, the empty selector matches everything. */
  static Predicate<Map<String, String>> parse(String selector) {
    Predicate<Map<String, String>> all = labels -> true;
    try {
      for (String term : selector.isBlank() ? List.<String>of() : TERMS.splitToList(selector)) {
        all = all.and(term(term));
      }
    } catch (IllegalArgumentException e) {
      throw new IllegalArgumentException(
          "\"%s\" is not a label selector such as \"a=b,c in (d,e),!f\": %s"
              .formatted(selector, e.getMessage()),
          e);
    }
    return all;
  }

  private static Predicate<Map<String, String>> term(String term) {
    Matcher set = SET.matcher(term);
    if (set.matches()) {
      List<String> values = Splitter.on(',').trimResults().splitToList(set.group(3));
      return among(set.group(1), values, set.group(2).equals("in"));
    }
    Matcher equality = EQUALITY.matcher(term);
    if (equality.matches()) {
      return among(equality.group(1), List.of(equality.group(3)), !equality.group(2).equals("!="));
    }
    boolean wanted = !term.startsWith("!");
    String key = Names.KEY.check(wanted ? term : term.substring(1).strip());
    return labels -> labels.containsKey(key) == wanted;
  }

  private static Predicate<Map<String, String>> among(
      String key, List<String> values, boolean wanted) {
    Names.KEY.check(key);
    values.forEach(Names.LABEL_VALUE::check);
    return labels -> (labels.containsKey(key) && values.contains(labels.get(key))) == wanted;
  }
}
