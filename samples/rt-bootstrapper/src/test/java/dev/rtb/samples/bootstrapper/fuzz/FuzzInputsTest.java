package dev.rtb.samples.bootstrapper.fuzz;

import static org.assertj.core.api.Assertions.assertThatNoException;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Runs each target's seeds, and the inputs that once made it fail, without Jazzer. */
class FuzzInputsTest {
  static List<Path> inputs() throws IOException {
    try (Stream<Path> files = Files.walk(Path.of("src/test/resources/fuzz"))) {
      return files.filter(file -> Files.isRegularFile(file)).sorted().toList();
    }
  }

  @ParameterizedTest
  @MethodSource("inputs")
  void theTargetFindsNoFault(Path input) {
    Consumer<byte[]> target = Fuzz.TARGETS.get(input.getParent().getFileName().toString()).get();

    assertThatNoException().isThrownBy(() -> target.accept(Files.readAllBytes(input)));
  }
}
