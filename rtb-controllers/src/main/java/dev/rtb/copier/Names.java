package dev.rtb.copier;

import java.util.List;
import java.util.regex.Pattern;

/** Kubernetes' rules for names, checked while building so that a typo fails there. */
enum Names {
  NAMESPACE("namespace", "[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?"),
  NAMESPACE_GLOB("namespace or glob", "[a-z0-9*?]([-a-z0-9*?]{0,61}[a-z0-9*?])?"),
  OBJECT("object name", "(?=.{1,253}$)" + Names.DOMAIN),
  PREFIX("prefix, such as example.com", "(?=.{1,253}$)" + Names.DOMAIN),
  DATA_KEY("data key", "(?!\\.$|\\.\\.)[-._a-zA-Z0-9]{1,253}"),
  KEY("label or annotation key", "(" + Names.DOMAIN + "/)?" + Names.WORD),
  LABEL_VALUE("label value", "(" + Names.WORD + ")?"),
  COPIER("copier name; use up to 63 letters, digits, '-', '_' and '.'", Names.WORD);

  private static final String DOMAIN =
      "[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*";
  private static final String WORD = "[a-zA-Z0-9]([-._a-zA-Z0-9]{0,61}[a-zA-Z0-9])?";

  private final String what;
  private final Pattern rule;

  Names(String what, String rule) {
    this.what = what;
    this.rule = Pattern.compile(rule);
  }

  boolean accepts(String value) {
    return rule.matcher(value).matches();
  }

  String check(String value) {
    if (!accepts(value)) {
      throw new IllegalArgumentException("\"" + value + "\" is not a valid " + what);
    }
    return value;
  }

  List<String> checkAll(String... values) {
    return List.of(values).stream().map(this::check).toList();
  }
}
