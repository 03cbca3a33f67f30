package dev.rtb.samples.bootstrapper;

import static java.nio.file.StandardCopyOption.COPY_ATTRIBUTES;
import static org.assertj.core.api.Assertions.assertThat;

import dev.rtb.fixtures.SampleProcess;
import dev.rtb.fixtures.SampleProcess.Result;
import dev.rtb.samples.proxy.SetProxy;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PluginIT {
  private static final String WITHOUT = "namespaces: {'*': [all]}\nfeatures:\n  set-fips-mode:\n";
  private static final String WITH = WITHOUT + "  set-proxy: {httpsProxy: 'http://p.example:3128'}";

  @TempDir Path directory;

  @Test
  void aCopiedDistributionRunsAPluginOnceItHasBothTheJarAndTheSection() throws Exception {
    Path home = copy(Path.of("target", "dist"), directory.resolve("my tools"));

    Result sectionAlone = preview(home, WITH);
    assertThat(sectionAlone.exitCode()).isEqualTo(2);
    assertThat(sectionAlone.err()).contains("config.yaml:4 features.set-proxy: no mutator");

    Path jar = Path.of(SetProxy.class.getProtectionDomain().getCodeSource().getLocation().toURI());
    assertThat(jar).hasExtension("jar");
    Files.copy(jar, home.resolve("plugins").resolve(jar.getFileName()));

    Result jarAlone = preview(home, WITHOUT);
    assertThat(jarAlone.exitCode()).as(jarAlone.err()).isZero();
    assertThat(jarAlone.out()).contains("KYMA_FIPS_MODE_ENABLED").doesNotContain("PROXY");

    Result both = preview(home, WITH);
    assertThat(both.exitCode()).as(both.err()).isZero();
    assertThat(both.out()).contains("on  set-proxy", "HTTPS_PROXY", "http://p.example:3128");
    assertThat(both.err()).isEmpty();
  }

  private static Result preview(Path home, String config) throws IOException {
    Path file = Files.writeString(home.resolve("config.yaml"), config);
    return SampleProcess.of(home.resolve("bin/rt-bootstrapper"))
        .args("preview", "--config", file, "-")
        .input(Files.readString(Path.of("examples", "pod.yaml")))
        .run();
  }

  static Path copy(Path from, Path to) throws IOException {
    try (Stream<Path> paths = Files.walk(from)) {
      for (Path path : paths.toList()) {
        Files.copy(path, to.resolve(from.relativize(path)), COPY_ATTRIBUTES);
      }
    }
    return to;
  }
}
