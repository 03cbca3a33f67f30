package dev.rtb.samples.bootstrapper.document;

import static java.nio.charset.StandardCharsets.UTF_16BE;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.Charset;
import java.util.ArrayList;
import java.util.List;

/**
 * The content of one file of YAML or JSON.
 *
 * @param values its documents, without the empty ones
 * @param duplicates keys that a map has twice; as with kubectl, the later value counts
 */
public record Documents(List<Value> values, List<Duplicate> duplicates) {
  static final int MAX_DEPTH = 200;

  /** A key that was already on {@code firstLine}. */
  public record Duplicate(String key, int line, int firstLine) {}

  /** Reads manifests as kubectl does, in UTF-8 or UTF-16, with or without a byte order mark. */
  public static Documents read(String file, byte[] bytes) {
    return read(file, bytes, YamlReader.Keys.AS_KUBECTL);
  }

  /** As {@link #read}, but with keys as the SDK's config has them: {@code no} stays "no". */
  public static Documents readConfig(String file, byte[] bytes) {
    return read(file, bytes, YamlReader.Keys.AS_TYPED);
  }

  private static Documents read(String file, byte[] bytes, YamlReader.Keys keys) {
    String text = decode(file, bytes);
    String start = text.stripLeading();
    if (!start.startsWith("{") && !start.startsWith("[")) {
      return YamlReader.read(file, text, keys);
    }
    // YAML 1.1 refuses some JSON, such as tabs and "\/", while a brace may also open a YAML map.
    try {
      return JsonReader.read(file, text);
    } catch (InputException notJson) {
      try {
        return YamlReader.read(file, text, keys);
      } catch (InputException notYaml) {
        throw notYaml.line() > notJson.line() && text.contains("\n---") ? notYaml : notJson;
      }
    }
  }

  static Documents empty() {
    return new Documents(new ArrayList<>(), new ArrayList<>());
  }

  static int lineAt(CharSequence text, int index) {
    return 1 + (int) text.chars().limit(Math.max(index, 0)).filter(c -> c == '\n').count();
  }

  private static String decode(String file, byte[] bytes) {
    CharBuffer chars = CharBuffer.allocate(bytes.length);
    boolean malformed =
        charset(bytes).newDecoder().decode(ByteBuffer.wrap(bytes), chars, true).isError();
    String text = chars.flip().toString();
    if (malformed) {
      throw new InputException(
          file, lineAt(text, text.length()), "the text is not UTF-8 or UTF-16; save it as UTF-8");
    }
    // Files that were joined with cat have a mark at the start of each.
    return (text.startsWith("\uFEFF") ? text.substring(1) : text).replace("\n\uFEFF", "\n");
  }

  private static Charset charset(byte[] bytes) {
    int start = bytes.length < 2 ? -1 : (bytes[0] & 0xFF) << 8 | (bytes[1] & 0xFF);
    if (start == 0xFEFF || (start & 0xFF00) == 0) {
      return UTF_16BE;
    }
    return start == 0xFFFE || (start & 0xFF) == 0 ? UTF_16LE : UTF_8;
  }
}
