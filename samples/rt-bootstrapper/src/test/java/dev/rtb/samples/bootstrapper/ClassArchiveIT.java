package dev.rtb.samples.bootstrapper;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rtb.fixtures.SampleProcess;
import dev.rtb.fixtures.SampleProcess.Result;
import dev.rtb.samples.proxy.SetProxy;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ClassArchiveIT {
  private static final Path BUILT = Path.of("target", "dist");
  private static final String MAIN = Bootstrapper.class.getName();

  @TempDir Path directory;

  @Test
  void theBuiltDistributionStartsFromItsArchive() throws IOException {
    assertThat(usesArchive(BUILT)).isTrue();
  }

  @Test
  void aMovedDistributionWorksWithoutItsArchiveAndCanMakeAnother() throws Exception {
    Path home = PluginIT.copy(BUILT, directory.resolve("moved"));
    assertThat(usesArchive(home)).as("once moved").isFalse();

    // A short list is quicker to archive.
    Files.writeString(home.resolve("lib/classes.list"), MAIN.replace('.', '/') + "\n");
    assertThat(launcher(home).args("--archive-classes").run()).isEqualTo(new Result(0, "", ""));
    Path jar = Path.of(SetProxy.class.getProtectionDomain().getCodeSource().getLocation().toURI());
    Files.copy(jar, home.resolve("plugins").resolve(jar.getFileName()));
    assertThat(usesArchive(home)).as("made anew, and with a plug-in").isTrue();

    try (var jars = Files.newDirectoryStream(home.resolve("lib"), "rt-bootstrapper-*.jar")) {
      Files.setLastModifiedTime(jars.iterator().next(), FileTime.from(Instant.EPOCH));
    }
    assertThat(usesArchive(home)).as("with a changed jar").isFalse();

    Files.delete(home.resolve("cache/classes.jsa"));
    Files.writeString(home.resolve("cache/classes.jsa"), "damaged");
    assertThat(usesArchive(home)).as("damaged").isFalse();
  }

  /** Also checks that the command works, and prints nothing but its version. */
  private boolean usesArchive(Path home) throws IOException {
    Path log = Files.createTempFile(directory, "classes", ".log");
    Result result =
        launcher(home).env("JAVA_OPTS", "-Xlog:class+load:file=" + log).args("--version").run();
    assertThat(result.exitCode()).isZero();
    assertThat(result.err()).isEmpty();
    assertThat(result.out()).startsWith("rt-bootstrapper").hasLineCount(1);
    return Files.readString(log).contains(MAIN + " source: shared objects file");
  }

  private static SampleProcess.Builder launcher(Path home) {
    return SampleProcess.of(home.resolve("bin/rt-bootstrapper"));
  }
}
