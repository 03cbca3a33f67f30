package dev.rtb.samples.bootstrapper.document;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** A node of a document. Its line is that of its key, or its own in a list; 0 if it was made up. */
public sealed interface Value {

  int line();

  /** A string. */
  record Text(int line, String text) implements Value {}

  /** A number, boolean or null: as it was typed, such as {@code 0644}, and as JSON spells it. */
  record Literal(int line, String text, String json) implements Value {
    public static final Literal ABSENT = new Literal(0, "null", "null");
  }

  /** A list. */
  record Sequence(int line, List<Value> items) implements Value {}

  /** A map, in the order typed. */
  record Mapping(int line, Map<String, Value> members) implements Value {}

  /** Converts strings, lists and maps, nested in any way. */
  static Value of(Object plain) {
    if (plain instanceof Map<?, ?> map) {
      Map<String, Value> members = new LinkedHashMap<>();
      map.forEach((key, member) -> members.put(key.toString(), of(member)));
      return new Mapping(0, members);
    }
    if (plain instanceof List<?> list) {
      return new Sequence(0, list.stream().map(Value::of).toList());
    }
    return plain instanceof Value value ? value : new Text(0, plain.toString());
  }

  /** Returns a scalar as it was typed; empty for a list or a map. */
  default String text() {
    return "";
  }

  default List<Value> items() {
    return List.of();
  }

  default Map<String, Value> members() {
    return Map.of();
  }

  default boolean isNull() {
    return this instanceof Literal literal && literal.json().equals("null");
  }

  /** Returns the text of a member; empty if it is absent or null. */
  default String textOf(String key) {
    return get(key).isNull() ? "" : get(key).text();
  }

  default Value get(String key) {
    return members().getOrDefault(key, Literal.ABSENT);
  }

  default Value at(List<String> path) {
    return path.isEmpty() ? this : get(path.get(0)).at(path.subList(1, path.size()));
  }

  /** Returns a copy with another value at a path of keys. */
  default Value with(List<String> path, Value value) {
    if (path.isEmpty()) {
      return value;
    }
    Map<String, Value> members = new LinkedHashMap<>(members());
    members.put(path.get(0), get(path.get(0)).with(path.subList(1, path.size()), value));
    return new Mapping(line(), members);
  }

  /** Gives back the spelling that literals lost on a trip through JSON. */
  default Value spelledAs(Value original) {
    if (this instanceof Mapping) {
      Map<String, Value> members = new LinkedHashMap<>();
      members().forEach((key, member) -> members.put(key, member.spelledAs(original.get(key))));
      return new Mapping(line(), members);
    }
    if (this instanceof Sequence) {
      List<Value> items = new ArrayList<>(items());
      for (int i = 0; i < Math.min(items.size(), original.items().size()); i++) {
        items.set(i, items.get(i).spelledAs(original.items().get(i)));
      }
      return new Sequence(line(), items);
    }
    return this instanceof Literal now
            && original instanceof Literal then
            && now.json().equals(then.json())
        ? then
        : this;
  }
}
