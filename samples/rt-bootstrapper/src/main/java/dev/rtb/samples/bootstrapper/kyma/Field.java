package dev.rtb.samples.bootstrapper.kyma;

import dev.rtb.samples.bootstrapper.document.Value;
import dev.rtb.samples.bootstrapper.kyma.Findings.Place;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** A value of a Kyma config that knows its place, and reports it when it has the wrong type. */
record Field(String key, Value value, Place place, Findings findings) {

  static Field root(Value document, Findings findings) {
    return new Field("", document, new Place(0, ""), findings);
  }

  boolean isSet() {
    return !value.isNull();
  }

  /** Matches the key in any letter case, as Go's JSON decoder does. */
  Field get(String name) {
    List<Field> matches = entries().stream().filter(f -> f.key.equalsIgnoreCase(name)).toList();
    if (matches.size() > 1) {
      matches.get(1).error("duplicate key; it is on line " + matches.get(0).place.line() + " too");
    }
    return matches.isEmpty() ? child(name, Value.Literal.ABSENT, place.line()) : matches.get(0);
  }

  List<Field> entries() {
    if (isSet() && !(value instanceof Value.Mapping)) {
      error("must be a map of keys and values");
    }
    List<Field> entries = new ArrayList<>();
    value.members().forEach((name, member) -> entries.add(child(name, member, member.line())));
    return entries;
  }

  /** A single value reads as a list of one. */
  List<Field> items() {
    return (value instanceof Value.Sequence ? value.items() : List.of(value))
        .stream()
            .filter(item -> !item.isNull())
            .map(item -> new Field(key, item, new Place(item.line(), place.path()), findings))
            .toList();
  }

  Optional<String> text() {
    if (value instanceof Value.Mapping || value instanceof Value.Sequence) {
      error("must be a single value, not a list or a map");
      return Optional.empty();
    }
    return isSet() ? Optional.of(value.text()) : Optional.empty();
  }

  void warnOfKeysOtherThan(List<String> known) {
    for (Field entry : entries()) {
      if (known.stream().noneMatch(entry.key::equalsIgnoreCase)) {
        entry.warn("unknown key, ignored; the keys are " + String.join(", ", known));
      }
    }
  }

  void error(String why) {
    findings.error(place, why);
  }

  void warn(String why) {
    findings.warn(place, why);
  }

  void becomes(String translatedPath) {
    findings.trace(translatedPath, place);
  }

  private Field child(String name, Value member, int line) {
    String path = place.path().isEmpty() ? name : place.path() + "." + name;
    return new Field(name, member, new Place(line, path), findings);
  }
}
