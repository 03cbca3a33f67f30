package dev.rtb.samples.reconciler;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonParser;
import dev.rtb.fixtures.FreePort;
import dev.rtb.fixtures.Keb;
import dev.rtb.fixtures.Postgres;
import dev.rtb.fixtures.SampleProcess;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DistributionIT {
  private static final Path DIST = Path.of("target/dist");
  private static final Path LAUNCHER = DIST.resolve("bin/runtime-reconciler");
  private static final String GAUGE = "runtime_reconciler_reconciled_secrets";

  private final Landscape landscape = new Landscape(Postgres.shared().createDatabase()).add("a");
  private final int port = FreePort.next();

  private SampleProcess serve(String... flags) {
    return landscape
        .process(LAUNCHER)
        .args("--metrics-bind-address=127.0.0.1:" + port)
        .args((Object[]) flags)
        .start();
  }

  @Test
  void theJobRunsAtStartUpServesMetricsAndDrainsOnSigterm() {
    landscape.set("JOB_ENABLED", "1").keb.addInstance("lost", "nowhere", Keb.Format.CFB);
    try (var process = serve("--log-format=json", "--log-level=trace")) {
      process.awaitReady(port).awaitLog("2 runtimes: 1 created, 1 failed");
      String metrics = SampleProcess.get(port, "/metrics");

      assertThat(Landscape.secret()).isEqualTo(Keb.secretOf("a"));
      assertThat(metrics)
          .contains(
              GAUGE + "{shoot=\"shoot-a\",state=\"reconciled\"} 1",
              GAUGE + "{shoot=\"shoot-a\",state=\"skipped\"} 0",
              "rtb_reconciler_failing{id=\"lost\",reconciler=\"sap-btp-manager\"} 1",
              "rtb_reconciler_outcomes_total{outcome=\"created\",reconciler=\"sap-btp-manager\"} 1",
              "rtb_reconciler_pass_duration_seconds_count",
              "rtb_reconciler_last_success_seconds",
              "jvm_memory_used_bytes")
          .doesNotContain("shoot-lost");

      SampleProcess.Result result = process.terminate();
      assertThat(result.exitCode()).isZero();
      assertThat(result.out()).isEmpty();
      assertThat(result.err().lines())
          .allMatch(line -> JsonParser.parseString(line).getAsJsonObject().has("level"));
      landscape.assertNoCredential(metrics + result.err());
    }
  }

  @Test
  void aDisabledJobSaysSoAndIdlesHealthy() {
    try (var process = serve().awaitReady(port)) {
      assertThat(SampleProcess.status(port, "/healthz")).isEqualTo(200);
      assertThat(process.terminate().err()).contains("The job is disabled");
      assertThat(Landscape.SECRETS.get(Landscape.NAME)).isEmpty();
    }
  }

  @Test
  void itRunsThroughASymlinkFromAFolderWithASpace(@TempDir Path elsewhere) throws IOException {
    Path home = Files.createDirectories(elsewhere.resolve("my tools/bin")).getParent();
    Files.copy(LAUNCHER, home.resolve("bin/run"), StandardCopyOption.COPY_ATTRIBUTES);
    Files.createSymbolicLink(home.resolve("lib"), DIST.resolve("lib").toAbsolutePath());
    Path link = Files.createSymbolicLink(elsewhere.resolve("link"), Path.of("my tools/bin/run"));
    landscape.set("DRY_RUN", "true");

    SampleProcess.Result result = landscape.process(link).args("--once").run();
    SampleProcess.Result version =
        SampleProcess.of(link).env("JAVA_OPTS", "-XX:+UseParallelGC").args("--version").run();

    assertThat(result.exitCode()).isZero();
    assertThat(result.out())
        .containsPattern("a +runtime-1 +shoot-a +would-create +clientid,")
        .contains("1 runtime: 1 would-create (dry run;");
    landscape.assertNoCredential(result.toString());
    assertThat(version.out()).matches("runtime-reconciler \\d+\\.\\d+\\S+\n");
  }

  @Test
  void aBadVariableExitsWithTwoAndIsNamed() {
    SampleProcess.Result result =
        landscape.set("JOB_INTERVAL", "daily").process(LAUNCHER).args("--once").run();

    assertThat(result.exitCode()).isEqualTo(2);
    assertThat(result.err()).startsWith("error: RUNTIME_RECONCILER_JOB_INTERVAL: ").hasLineCount(1);
  }
}
