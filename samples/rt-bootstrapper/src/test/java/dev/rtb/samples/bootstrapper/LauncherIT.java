package dev.rtb.samples.bootstrapper;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rtb.fixtures.SampleProcess;
import org.junit.jupiter.api.Test;

class LauncherIT {

  @Test
  void itRunsWithTheSettingsThatItSharesWithTheImage() {
    assertThat(flagsWith("")).contains("-XX:MaxHeapSize=67108864", "-XX:+UseSerialGC");
  }

  @Test
  void javaOptsChoosesAnotherHeapAndCollector() {
    assertThat(flagsWith("-Xmx128m -XX:+UseG1GC"))
        .contains("-XX:MaxHeapSize=134217728", "-XX:+UseG1GC");
  }

  private static String flagsWith(String options) {
    var result =
        SampleProcess.of("rt-bootstrapper")
            .env("JAVA_OPTS", "-XX:+PrintCommandLineFlags " + options)
            .args("--version")
            .run();
    assertThat(result.exitCode()).as(result.err()).isZero();
    return result.out();
  }
}
