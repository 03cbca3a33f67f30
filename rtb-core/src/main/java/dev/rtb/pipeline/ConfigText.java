package dev.rtb.pipeline;

import static java.nio.charset.StandardCharsets.UTF_16BE;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.Charset;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/** Turns the bytes of a config into text, however an editor saved them. */
final class ConfigText {
  /** As much as a ConfigMap holds. */
  static final int MAX_BYTES = 1 << 20;

  private static final Pattern SLASH_COMMENT = Pattern.compile("^(?:[^#]*\\s)?//");

  private ConfigText() {}

  static String decode(byte[] bytes, Problems problems) {
    if (bytes.length > MAX_BYTES) {
      throw problems.fatal(0, "the config is larger than 1 MiB");
    }
    CharBuffer chars = CharBuffer.allocate(bytes.length);
    boolean malformed =
        charset(bytes).newDecoder().decode(ByteBuffer.wrap(bytes), chars, true).isError();
    String text = chars.flip().toString();
    if (malformed) {
      throw problems.fatal(
          lineAt(text, text.length()), "the text is not UTF-8 or UTF-16; save the file as UTF-8");
    }
    return text.startsWith("\uFEFF") ? text.substring(1) : text;
  }

  static int lineAt(String text, int index) {
    return 1 + (int) text.chars().limit(index).filter(c -> c == '\n').count();
  }

  /** Names a slip up to the line of a syntax error, where a parser names only its effect. */
  static Optional<String> slip(String text, int lastLine) {
    List<String> lines = text.lines().limit(lastLine).toList();
    for (int i = lines.size() - 1; i >= 0; i--) {
      String line = lines.get(i).strip();
      String place = "line " + (i + 1);
      if (line.startsWith("```")) {
        return Optional.of(place + " is a Markdown fence; remove it");
      }
      if (SLASH_COMMENT.matcher(line).find()) {
        return Optional.of(place + " has a // comment; remove it, or start it with #");
      }
      if (line.startsWith("\u00A0") || line.contains(":\u00A0")) {
        return Optional.of(place + " has a no-break space (U+00A0); type a plain space");
      }
    }
    return Optional.empty();
  }

  private static Charset charset(byte[] bytes) {
    if (bytes.length < 2) {
      return UTF_8;
    }
    if (bytes[0] == 0 || (bytes[0] == (byte) 0xFE && bytes[1] == (byte) 0xFF)) {
      return UTF_16BE;
    }
    if (bytes[1] == 0 || (bytes[0] == (byte) 0xFF && bytes[1] == (byte) 0xFE)) {
      return UTF_16LE;
    }
    return UTF_8;
  }
}
