package dev.rtb.cluster;

import java.util.regex.Pattern;

/** What an {@link Api} has been narrowed to. An empty string means "not narrowed". */
record Query(
    String apiVersion,
    String plural,
    String namespace,
    String labels,
    String fields,
    int pageSize,
    boolean dryRun) {

  private static final Pattern API_VERSION = Pattern.compile("([a-z0-9][a-z0-9.-]*/)?[a-z0-9]+");

  /** A page of Pods is held as a tree, and has to fit in a small heap. */
  private static final int PAGE_SIZE = 100;

  static Query of(String apiVersion, String plural) {
    if (!API_VERSION.matcher(apiVersion).matches()) {
      throw new IllegalArgumentException(
          "\"" + apiVersion + "\" is not an apiVersion such as v1 or apps/v1");
    }
    return new Query(apiVersion, segment("resource", plural), "", "", "", PAGE_SIZE, false);
  }

  /** An empty or dotted name would silently address the whole collection. */
  static String segment(String what, String value) {
    if (value.isBlank() || value.equals(".") || value.equals("..") || value.contains("/")) {
      throw new IllegalArgumentException("\"" + value + "\" is not a valid " + what);
    }
    return value;
  }

  Query in(String name) {
    return new Query(
        apiVersion, plural, segment("namespace", name), labels, fields, pageSize, dryRun);
  }

  Query select(String moreLabels, String moreFields) {
    return new Query(
        apiVersion,
        plural,
        namespace,
        and(labels, moreLabels),
        and(fields, moreFields),
        pageSize,
        dryRun);
  }

  Query with(int newPageSize, boolean newDryRun) {
    return new Query(apiVersion, plural, namespace, labels, fields, newPageSize, newDryRun);
  }

  private static String and(String left, String right) {
    return left.isEmpty() || right.isEmpty() ? left + right : left + "," + right;
  }

  @Override
  public String toString() {
    String selectors = and(labels, fields);
    return plural
        + (apiVersion.equals("v1") ? "" : "." + apiVersion)
        + (namespace.isEmpty() ? "" : " in " + namespace)
        + (selectors.isEmpty() ? "" : " with " + selectors);
  }
}
