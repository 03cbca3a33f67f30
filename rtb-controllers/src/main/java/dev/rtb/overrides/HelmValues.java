package dev.rtb.overrides;

import com.google.common.base.Splitter;
import dev.rtb.overrides.InstallerOverrides.Entry;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Merges overrides into nested Helm values as the Installer does. */
final class HelmValues {
  private static final String MASK = "***";
  private static final Comparator<Entry> PRECEDENCE =
      Comparator.comparing((Entry entry) -> !entry.component().isEmpty())
          .thenComparing(Entry::secret);

  private HelmValues() {}

  static Map<String, Object> of(List<Entry> entries, String component, boolean reveal) {
    var values = new TreeMap<String, Object>();
    entries.stream()
        .filter(entry -> entry.component().isEmpty() || entry.component().equals(component))
        .sorted(PRECEDENCE) // Stable, so the given order decides within a class.
        .forEachOrdered(
            entry ->
                entry
                    .overrides()
                    .forEach(
                        (key, text) ->
                            put(values, key, entry.secret() && !reveal ? MASK : typed(text))));
    return values;
  }

  private static Object typed(String text) {
    return text.equals("true") || text.equals("false") ? Boolean.valueOf(text) : text;
  }

  /** A component's value replaces a global map, and its map replaces a global value. */
  @SuppressWarnings("unchecked")
  private static void put(Map<String, Object> values, String key, Object value) {
    List<String> path = Splitter.on('.').splitToList(key);
    Map<String, Object> level = values;
    for (String segment : path.subList(0, path.size() - 1)) {
      if (level.get(segment) instanceof Map<?, ?> nested) {
        level = (Map<String, Object>) nested;
      } else {
        var nested = new TreeMap<String, Object>();
        level.put(segment, nested);
        level = nested;
      }
    }
    level.put(path.get(path.size() - 1), value);
  }
}
