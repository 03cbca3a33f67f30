package dev.rtb.copier;

import dev.rtb.controllers.internal.Stored;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;

/** A copier's sources at one moment: all of them, or why there is nothing to copy. */
record Sources(Map<Item, Stored> objects, Optional<String> problem) {
  static Sources read(Plan plan, Function<Item, Optional<Stored>> lookUp) {
    var objects = new HashMap<Item, Stored>();
    for (Item item : plan.items()) {
      String title = "the source " + item.kind() + " " + plan.sourceNamespace() + "/" + item.name();
      Optional<Stored> source = lookUp.apply(item);
      Optional<String> problem =
          source.isEmpty()
              ? Optional.of(title + " does not exist")
              : item.missingKey(source.get().content())
                  .map(key -> title + " has no value for the required key " + key);
      if (problem.isPresent()) {
        return new Sources(Map.of(), problem);
      }
      objects.put(item, source.orElseThrow());
    }
    return new Sources(objects, Optional.empty());
  }

  Stored of(Item item) {
    return Objects.requireNonNull(objects.get(item));
  }
}
