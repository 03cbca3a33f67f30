package dev.rtb.samples.bootstrapper.fuzz;

import dev.rtb.samples.support.Logging;
import java.util.Map;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** Jazzer's entry point. A target takes any bytes, and throws only if it has found a fault. */
public final class Fuzz {
  static final Map<String, Supplier<Consumer<byte[]>>> TARGETS =
      Map.of(
          "review", ReviewTarget::new,
          "editor", EditorTarget::new,
          "image", ImageTarget::new,
          "duration", DurationTarget::new,
          "config", ConfigTarget::new);

  private static Consumer<byte[]> target;

  private Fuzz() {}

  public static void fuzzerInitialize(String[] arguments) {
    if (!TARGETS.containsKey(arguments[0])) {
      throw new IllegalArgumentException(
          "fuzz.target must be one of " + new TreeSet<>(TARGETS.keySet()));
    }
    Logging.level(Logging.Verbosity.ERROR);
    target = TARGETS.get(arguments[0]).get();
  }

  public static void fuzzerTestOneInput(byte[] input) {
    target.accept(input);
  }
}
