package dev.rtb.samples.bootstrapper.document;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * What an unquoted scalar means to kubectl. That is neither YAML 1.1 nor 1.2: {@code yes} is true
 * and {@code 0644} is octal, but {@code 1e3} is a number, and dates and {@code 1:30} are text.
 */
final class PlainScalars {
  private static final Set<String> NULL = Set.of("", "~", "null", "Null", "NULL");
  private static final Set<String> TRUE =
      Set.of("y", "Y", "yes", "Yes", "YES", "on", "On", "ON", "true", "True", "TRUE");
  private static final Set<String> FALSE =
      Set.of("n", "N", "no", "No", "NO", "off", "Off", "OFF", "false", "False", "FALSE");
  private static final Pattern JSON_NUMBER =
      Pattern.compile("-?(0|[1-9][0-9]*)(\\.[0-9]+)?([eE][-+]?[0-9]+)?");
  private static final Pattern DECIMAL =
      Pattern.compile("[-+]?(\\.[0-9]+|[0-9]+(\\.[0-9]*)?)([eE][-+]?[0-9]{1,9})?");
  private static final Pattern OTHER_BASE =
      Pattern.compile("([-+]?)0(?:x([0-9a-f]+)|o?([0-7]+)|b([01]+))");
  private static final int MAX_NUMBER_LENGTH = 300;

  private PlainScalars() {}

  /** Returns the scalar as a JSON literal; null if it is a string. */
  static @Nullable String json(String text) {
    if (NULL.contains(text)) {
      return "null";
    }
    if (TRUE.contains(text) || FALSE.contains(text)) {
      return Boolean.toString(TRUE.contains(text));
    }
    boolean numeric = "+-.0123456789".indexOf(text.charAt(0)) >= 0 && !text.startsWith("._");
    return numeric && text.length() <= MAX_NUMBER_LENGTH ? number(text.replace("_", "")) : null;
  }

  private static @Nullable String number(String text) {
    Matcher based = OTHER_BASE.matcher(text.toLowerCase(Locale.ROOT));
    if (based.matches()) {
      int group = based.group(2) != null ? 2 : based.group(3) != null ? 3 : 4;
      int radix = group == 2 ? 16 : group == 3 ? 8 : 2;
      var whole = new BigInteger(based.group(1) + based.group(group), radix);
      if (whole.bitLength() <= Long.SIZE) {
        return whole.toString();
      }
    }
    // A short commit hash such as 12e4567 is too large for a float, and so stays text.
    if (!DECIMAL.matcher(text).matches() || Double.isInfinite(Double.parseDouble(text))) {
      return null;
    }
    return JSON_NUMBER.matcher(text).matches() ? text : new BigDecimal(text).toString();
  }
}
