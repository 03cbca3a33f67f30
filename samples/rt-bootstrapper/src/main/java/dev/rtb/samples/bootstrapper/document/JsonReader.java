package dev.rtb.samples.bootstrapper.document;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.io.JsonEOFException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Reads JSON values, one after another. */
final class JsonReader {
  static final JsonFactory FACTORY = new JsonFactory();

  private final String file;
  private final JsonParser parser;
  private final Documents documents = Documents.empty();

  private JsonReader(String file, JsonParser parser) {
    this.file = file;
    this.parser = parser;
  }

  static Documents read(String file, String text) {
    try (JsonParser parser = FACTORY.createParser(text)) {
      return new JsonReader(file, parser).all();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private Documents all() throws IOException {
    try {
      while (parser.nextToken() != null) {
        documents.values().add(value(line(), 0));
      }
      return documents;
    } catch (JsonProcessingException e) {
      // Jackson's own message quotes the input.
      var place = parser.currentLocation();
      throw new InputException(
          file,
          place.getLineNr(),
          e instanceof JsonEOFException
              ? "not valid JSON: it ends too early; close every quote, bracket and brace"
              : "not valid JSON near column %d; check quotes and commas, and remove any comment"
                  .formatted(place.getColumnNr()));
    }
  }

  private Value value(int line, int depth) throws IOException {
    if (depth > Documents.MAX_DEPTH) {
      throw new InputException(file, line, "nests deeper than " + Documents.MAX_DEPTH + " levels");
    }
    if (parser.currentToken() == JsonToken.START_OBJECT) {
      Map<String, Value> members = new LinkedHashMap<>();
      for (String key = parser.nextFieldName(); key != null; key = parser.nextFieldName()) {
        int keyLine = line();
        parser.nextToken();
        Value first = members.put(key, value(keyLine, depth + 1));
        if (first != null) {
          documents.duplicates().add(new Documents.Duplicate(key, keyLine, first.line()));
        }
      }
      return new Value.Mapping(line, members);
    }
    if (parser.currentToken() == JsonToken.START_ARRAY) {
      List<Value> items = new ArrayList<>();
      while (parser.nextToken() != JsonToken.END_ARRAY) {
        items.add(value(line(), depth + 1));
      }
      return new Value.Sequence(line, items);
    }
    String text = parser.getText();
    return parser.currentToken() == JsonToken.VALUE_STRING
        ? new Value.Text(line, text)
        : new Value.Literal(line, text, text);
  }

  private int line() {
    return parser.currentTokenLocation().getLineNr();
  }
}
