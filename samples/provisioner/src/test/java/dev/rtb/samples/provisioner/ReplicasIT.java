package dev.rtb.samples.provisioner;

import static dev.rtb.samples.provisioner.Landscape.PLANE;
import static dev.rtb.samples.provisioner.Landscape.SECRET;
import static dev.rtb.samples.provisioner.Landscape.command;
import static dev.rtb.samples.provisioner.Landscape.configData;
import static dev.rtb.samples.provisioner.Landscape.createRuntime;
import static dev.rtb.samples.provisioner.Landscape.setting;
import static dev.rtb.samples.provisioner.Replica.config;
import static dev.rtb.samples.provisioner.Replica.soon;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.rtb.fixtures.Database;
import dev.rtb.fixtures.Postgres;
import dev.rtb.fixtures.SampleProcess;
import dev.rtb.fixtures.TcpProxy;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;

/** Two replicas on one database. Starting them is slow, so the tests that end one come last. */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class ReplicasIT {
  private static Database database;
  private static Replica one;
  private static Replica two;

  @BeforeAll
  static void bothMakeTheirFirstStartAtOnce() {
    database = Postgres.shared().createDatabase();
    one = Replica.start(command(database));
    two = Replica.start(command(database));
    one.ready();
    two.ready();
  }

  @AfterAll
  static void stop() {
    one.close();
    two.close();
  }

  private static <T> List<T> atOnce(int count, IntFunction<T> call) {
    ExecutorService threads = Executors.newFixedThreadPool(count);
    try {
      List<CompletableFuture<T>> calls =
          IntStream.range(0, count)
              .mapToObj(i -> CompletableFuture.supplyAsync(() -> call.apply(i), threads))
              .toList();
      return calls.stream().map(CompletableFuture::join).toList();
    } finally {
      threads.shutdown();
    }
  }

  private static TcpProxy frozenRuntime(String id) {
    TcpProxy network = TcpProxy.to(PLANE.url().getPort()).freeze();
    createRuntime(id, network.reroute(Landscape.RUNTIME_KUBECONFIG));
    return network;
  }

  @Test
  @Order(1)
  void oneOfManySimultaneousProvisionsWinsAndUpgradesRunOnceEachInOrder() {
    createRuntime("busy");
    assertThat(atOnce(6, i -> (i % 2 == 0 ? one : two).mutate("Provision", "busy", config(""))))
        .filteredOn(answer -> !answer.has("errors"))
        .hasSize(1);

    List<String> upgrades = atOnce(12, i -> (i % 2 == 0 ? one : two).upgrade("busy", setting(i)));

    upgrades.forEach(upgrade -> two.awaitState(upgrade, "Succeeded"));
    assertThat(
            database.query(
                """
                SELECT later.id FROM operations earlier JOIN operations later USING (runtime_id)
                WHERE earlier.position < later.position AND later.started_at < earlier.finished_at
                """))
        .isEmpty();
    String last = database.query("SELECT id FROM operations ORDER BY position DESC").get(0);
    assertThat(configData()).containsExactly(Map.of("k", "" + upgrades.indexOf(last)));
    soon()
        .untilAsserted(
            () ->
                assertThat((one.process().err() + two.process().err()).lines())
                    .filteredOn(line -> line.contains("on runtime busy: Succeeded"))
                    .hasSize(13));
  }

  @Test
  @Order(2)
  void aReplicaThatLostItsLockDoesNotUndoALaterUpgrade() {
    try (TcpProxy network = frozenRuntime("cut")) {
      one.provision("cut", setting("stale"));
      String upgrade = one.upgrade("cut", setting("fresh"));
      soon().until(() -> network.accepted() > 0);

      createRuntime("cut");
      database.execute(
          "SELECT pg_terminate_backend(pid) FROM pg_stat_activity"
              + " WHERE datname = current_database() AND state = 'idle in transaction'"
              + " AND query = 'SELECT 1'");
      two.awaitState(upgrade, "Succeeded");
      network.thaw();

      soon().until(() -> (one.process().err() + two.process().err()).contains("taken again"));
      assertThat(configData()).containsExactly(Map.of("k", "fresh"));
    }
  }

  @Test
  @Order(3)
  void sigtermDrainsAndAnOperationOutlivesAKillBetweenStoringAndApplying() {
    SampleProcess.Result drained = two.process().terminate();
    assertThat(drained.exitCode()).as(drained.err()).isZero();

    try (TcpProxy network = frozenRuntime("killed")) {
      String secret = "{'secretOverrides': [{'overrides': {'k': '" + SECRET + "'}}]}";
      String operation = one.provision("killed", setting("survived") + "," + secret);
      soon().until(() -> network.accepted() > 0);
      one.process().kill();
      assertThat(configData()).doesNotContain(Map.of("k", "survived"));
      createRuntime("killed");

      two.close();
      two = Replica.start(command(database).args("--operation-deadline=1s")).ready();

      two.awaitState(operation, "Succeeded");
    }
    assertThat(configData()).containsExactly(Map.of("k", "survived"));
    assertThat(Landscape.secrets().list().get(0).getData().get("k"))
        .asString(UTF_8)
        .isEqualTo(SECRET);
  }

  @Test
  @Order(4)
  void anOperationFailsAtItsDeadlineAndAnUpgradeTriesAgain() {
    String provision = two.provision("never", setting("never"));

    assertThat(two.awaitState(provision, "Failed").message())
        .startsWith("The deadline 20")
        .contains("kubeconfig-never");

    createRuntime("never");
    two.awaitState(two.upgrade("never", setting("at last")), "Succeeded");
    assertThat(two.status(provision).state()).isEqualTo("Failed");
    assertThat(configData()).containsExactly(Map.of("k", "at last"));
  }

  @Test
  @Order(5)
  void aWrongKeyStopsTheStart() {
    SampleProcess.Result result =
        command(database).env("PROVISIONER_SECRET_KEY", "invented-key-16b").run();

    assertThat(result.exitCode()).isEqualTo(2);
    assertThat(result.err())
        .contains("PROVISIONER_SECRET_KEY is wrong")
        .doesNotContain("invented-key-16b", "\tat ");
  }
}
