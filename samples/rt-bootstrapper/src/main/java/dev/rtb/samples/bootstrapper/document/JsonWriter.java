package dev.rtb.samples.bootstrapper.document;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.util.DefaultIndenter;
import com.fasterxml.jackson.core.util.DefaultPrettyPrinter;
import com.fasterxml.jackson.core.util.Separators;
import java.io.IOException;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.util.Map;

/** Writes indented JSON. */
public final class JsonWriter {
  private static final DefaultIndenter INDENT = new DefaultIndenter("  ", "\n");
  private static final DefaultPrettyPrinter LAYOUT =
      new DefaultPrettyPrinter(
              Separators.createDefaultInstance()
                  .withObjectFieldValueSpacing(Separators.Spacing.AFTER)
                  .withObjectEmptySeparator("")
                  .withArrayEmptySeparator(""))
          .withObjectIndenter(INDENT)
          .withArrayIndenter(INDENT);

  private JsonWriter() {}

  public static String write(Value value) {
    var text = new StringWriter();
    try (JsonGenerator out = JsonReader.FACTORY.createGenerator(text)) {
      write(value, out.setPrettyPrinter(LAYOUT.createInstance()));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return text + "\n";
  }

  private static void write(Value value, JsonGenerator out) throws IOException {
    if (value instanceof Value.Mapping) {
      out.writeStartObject();
      for (Map.Entry<String, Value> member : value.members().entrySet()) {
        out.writeFieldName(member.getKey());
        write(member.getValue(), out);
      }
      out.writeEndObject();
    } else if (value instanceof Value.Sequence) {
      out.writeStartArray();
      for (Value item : value.items()) {
        write(item, out);
      }
      out.writeEndArray();
    } else if (value instanceof Value.Literal literal) {
      out.writeRawValue(literal.json());
    } else {
      out.writeString(value.text());
    }
  }
}
