package dev.rtb.overrides;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.Hashing;
import dev.rtb.overrides.InstallerOverrides.Entry;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;

/** Names entries' objects, such as {@code rtb-global-0001} and {@code rtb-istio-HASH-0002}. */
final class ObjectNames {
  /** Positions are padded to four digits, as the Installer sorts names as text. */
  static final int MAX_ENTRIES = 9_999;

  private static final Pattern SHAPE = Pattern.compile("rtb-(global|.+-[0-9a-f]{10})-[0-9]{4}");

  private final Map<List<Object>, Integer> counts = new HashMap<>();

  /** Returns the name of an entry that follows those already named. */
  String next(Entry entry) {
    int position = counts.merge(List.of(entry.secret(), entry.component()), 1, Integer::sum);
    return String.format(Locale.ROOT, "rtb-%s-%04d", scope(entry.component()), position);
  }

  static boolean couldBeOurs(String name) {
    return SHAPE.matcher(name).matches();
  }

  private static String scope(String component) {
    if (component.isEmpty()) {
      return "global";
    }
    // A label value allows more than a name does; the hash keeps A_b, a-b and "global" apart.
    return component.toLowerCase(Locale.ROOT).replaceAll("[._]", "-")
        + "-"
        + Hashing.sha256().hashString(component, UTF_8).toString().substring(0, 10);
  }
}
