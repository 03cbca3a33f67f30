package dev.rtb.samples.bootstrapper.fuzz;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.rtb.pipeline.Outcome;
import jakarta.json.JsonConfig;
import jakarta.json.JsonObject;
import jakarta.json.JsonReaderFactory;
import jakarta.json.JsonValue;
import jakarta.json.spi.JsonProvider;
import java.io.StringReader;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.util.Map;
import java.util.Optional;

/** Checks the pipeline with Parsson, a JSON and JSON Patch library that it does not use. */
final class Oracle {
  static final JsonProvider JSON = JsonProvider.provider();

  private static final JsonReaderFactory NO_DUPLICATES =
      JSON.createReaderFactory(Map.of(JsonConfig.KEY_STRATEGY, JsonConfig.KeyStrategy.NONE));

  private Oracle() {}

  /** Returns empty for input that an API server never sends, and whose meaning is undefined. */
  static Optional<JsonValue> read(byte[] json) {
    try {
      String text = UTF_8.newDecoder().decode(ByteBuffer.wrap(json)).toString();
      return Optional.of(NO_DUPLICATES.createReader(new StringReader(text)).readValue());
    } catch (CharacterCodingException | RuntimeException e) {
      return Optional.empty();
    }
  }

  /** Returns the Pod after the patch, which must be the one that the pipeline claims. */
  static JsonObject patched(JsonObject before, Outcome outcome) {
    var patch = read(outcome.patch()).orElseThrow().asJsonArray();
    JsonObject after = JSON.createPatch(patch).apply(before);
    require(
        after.equals(read(outcome.pod()).orElseThrow()), "the patch gives another Pod", outcome);
    require(patch.isEmpty() != outcome.changed(), "changed() and the patch disagree", outcome);
    return after;
  }

  /** The editor refuses a bad edit with a reason. Any other exception is a bug. */
  static void requireNoCrash(Outcome outcome) {
    require(
        outcome.failures().values().stream().noneMatch(why -> why.startsWith("it threw")),
        "a feature crashed",
        outcome);
  }

  static void require(boolean condition, String fault, Outcome outcome) {
    if (!condition) {
      throw new AssertionError(
          fault + ": " + new String(outcome.patch(), UTF_8) + " " + outcome.failures());
    }
  }

  /** Escapes what is not ASCII, as UTF-8 cannot carry half of a surrogate pair. */
  static byte[] bytes(JsonValue value) {
    var text = new StringBuilder();
    for (char c : value.toString().toCharArray()) {
      if (c < 0x80) {
        text.append(c);
      } else {
        text.append("\\u").append(Integer.toHexString(0x10000 + c), 1, 5);
      }
    }
    return text.toString().getBytes(UTF_8);
  }
}
