package dev.rtb.housekeeper;

import com.google.gson.JsonArray;
import com.google.gson.JsonElement;
import com.google.gson.JsonNull;
import com.google.gson.JsonObject;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.util.List;
import java.util.Map;

/** A place in an object's JSON. A field that is absent reads as its zero value, as in Go. */
record Fields(JsonElement json) {
  Fields at(String... path) {
    JsonElement node = json;
    for (String key : path) {
      node = node instanceof JsonObject o && o.has(key) ? o.get(key) : JsonNull.INSTANCE;
    }
    return new Fields(node);
  }

  String text(String... path) {
    JsonElement found = at(path).json;
    return found.isJsonPrimitive() ? found.getAsString() : "";
  }

  long number(String... path) {
    String text = text(path);
    return text.isEmpty() ? 0 : Long.parseLong(text);
  }

  Instant time(String... path) {
    String text = text(path);
    return text.isEmpty() ? Instant.EPOCH : OffsetDateTime.parse(text).toInstant();
  }

  List<Fields> list(String... path) {
    return at(path).json instanceof JsonArray array
        ? array.asList().stream().map(Fields::new).toList()
        : List.of();
  }

  Map<String, JsonElement> members(String... path) {
    return at(path).json instanceof JsonObject object ? object.asMap() : Map.of();
  }

  boolean isBeingDeleted() {
    return !text("metadata", "deletionTimestamp").isEmpty();
  }
}
