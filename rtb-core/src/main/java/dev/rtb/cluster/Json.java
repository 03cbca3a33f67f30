package dev.rtb.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.gson.Gson;
import com.google.gson.GsonBuilder;
import com.google.gson.JsonArray;
import com.google.gson.JsonElement;
import com.google.gson.JsonNull;
import com.google.gson.JsonObject;
import com.google.gson.JsonParseException;
import com.google.gson.JsonParser;
import com.google.gson.Strictness;
import com.google.gson.ToNumberPolicy;
import com.google.gson.TypeAdapter;
import com.google.gson.TypeAdapterFactory;
import com.google.gson.reflect.TypeToken;
import com.google.gson.stream.JsonReader;
import com.google.gson.stream.JsonWriter;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStreamReader;
import java.lang.reflect.ParameterizedType;
import java.time.OffsetDateTime;
import java.time.format.DateTimeFormatter;
import java.util.Base64;
import java.util.Collection;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A private Gson. client-java's own is process-wide, and its generated adapters throw on an unknown
 * field with the whole object in the message.
 */
final class Json {
  /** The API server refuses a Lease's times unless they have exactly six fraction digits. */
  private static final DateTimeFormatter MICROS =
      DateTimeFormatter.ofPattern("uuuu-MM-dd'T'HH:mm:ss.SSSSSSXXX", Locale.ROOT);

  private static final Gson GSON =
      new GsonBuilder()
          .disableHtmlEscaping()
          .setObjectToNumberStrategy(ToNumberPolicy.LONG_OR_DOUBLE)
          .registerTypeAdapter(
              byte[].class,
              Json.<byte[]>asText(Base64.getEncoder()::encodeToString, Base64.getDecoder()::decode))
          .registerTypeAdapter(
              OffsetDateTime.class,
              Json.<OffsetDateTime>asText(MICROS::format, OffsetDateTime::parse))
          .registerTypeAdapterFactory(new OmitEmpty())
          .create();

  private Json() {}

  /** Returns the object that the bytes hold, or null. Parser errors are dropped: they quote. */
  static @Nullable JsonObject parse(byte[] body) {
    try {
      // Strict, as the lenient syntax has separators and quotes that countValues does not know.
      var reader = new JsonReader(new InputStreamReader(new ByteArrayInputStream(body), UTF_8));
      reader.setStrictness(Strictness.STRICT);
      return JsonParser.parseReader(reader) instanceof JsonObject object ? object : null;
    } catch (JsonParseException e) {
      return null;
    }
  }

  /** Returns about how many values the JSON holds, without building any. */
  static long countValues(byte[] json) {
    long count = 0;
    boolean inString = false;
    boolean escaped = false;
    for (byte b : json) {
      if (escaped) {
        escaped = false;
      } else if (b == '"') {
        inString = !inString;
      } else if (inString) {
        escaped = b == '\\';
      } else if (b == ',' || b == '{' || b == '[') {
        count++;
      }
    }
    return count;
  }

  static JsonObject tree(Object value) {
    return value instanceof JsonObject raw ? raw : GSON.toJsonTree(value).getAsJsonObject();
  }

  static <T> T decode(JsonObject tree, Class<T> type) {
    if (type.isInstance(tree)) {
      return type.cast(tree);
    }
    try {
      return GSON.fromJson(tree, type);
    } catch (RuntimeException e) {
      // Not chained: the message may quote a value.
      throw ClusterException.unanswered(
          "InvalidResponse",
          "\"%s\" cannot be read as %s; read it as a JsonObject"
              .formatted(text(tree, "metadata", "name"), type.getSimpleName()),
          null);
    }
  }

  /** Returns the scalar at the path, or empty. */
  static String text(JsonElement root, String... path) {
    JsonElement found = at(root, path);
    return found.isJsonPrimitive() ? found.getAsString() : "";
  }

  /** Returns the array at the path, or an empty one. */
  static JsonArray array(JsonElement root, String... path) {
    return at(root, path) instanceof JsonArray array ? array : new JsonArray();
  }

  private static JsonElement at(JsonElement root, String... path) {
    JsonElement node = root;
    for (String key : path) {
      node = node instanceof JsonObject o && o.has(key) ? o.get(key) : JsonNull.INSTANCE;
    }
    return node;
  }

  private static <T> TypeAdapter<T> asText(Function<T, String> print, Function<String, T> parse) {
    return new TypeAdapter<T>() {
      @Override
      public void write(JsonWriter out, T value) throws IOException {
        out.value(print.apply(value));
      }

      @Override
      public T read(JsonReader in) throws IOException {
        return parse.apply(in.nextString());
      }
    }.nullSafe();
  }

  /** Models start with empty lists and maps, and a Pod with {@code overhead: {}} is refused. */
  private static final class OmitEmpty implements TypeAdapterFactory {
    @Override
    public <T> @Nullable TypeAdapter<T> create(Gson gson, TypeToken<T> type) {
      // Free-form values arrive with raw types, and keep their empty members.
      if (!(type.getType() instanceof ParameterizedType)) {
        return null;
      }
      TypeAdapter<T> delegate = gson.getDelegateAdapter(this, type);
      return new TypeAdapter<T>() {
        @Override
        public void write(JsonWriter out, T value) throws IOException {
          if ((value instanceof Collection<?> list && list.isEmpty())
              || (value instanceof Map<?, ?> map && map.isEmpty())) {
            out.nullValue();
          } else {
            delegate.write(out, value);
          }
        }

        @Override
        public T read(JsonReader in) throws IOException {
          return delegate.read(in);
        }
      };
    }
  }
}
