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
  /** The connections that hold an operation's lock while they wait for a runtime. */
  private static final String ATTEMPTS =
      " FROM pg_stat_activity WHERE datname = current_database()"
          + " AND state = 'idle in transaction' AND query = 'SELECT 1'";

  private static Database database;
  private static Replica one;
  private static Replica two;
  private static Replica survivor;

  @BeforeAll
  static void bothMakeTheirFirstStartAtOnce() {
    database = Postgres.shared().createDatabase();
    one = start("one");
    two = start("two");
    one.ready();
    two.ready();
  }

  private static Replica start(String name) {
    String url =
        database.jdbcUrl() + "?ApplicationName=" + name + "&password=" + database.password();
    return Replica.start(
        command(database).env("PROVISIONER_DATABASE_URL", url).args("--operation-deadline=2h"));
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
      database.execute("SELECT pg_terminate_backend(pid)" + ATTEMPTS);
      two.awaitState(upgrade, "Succeeded");
      network.thaw();

      soon().until(() -> (one.process().err() + two.process().err()).contains("taken again"));
      assertThat(configData()).containsExactly(Map.of("k", "fresh"));
    }
  }

  @Test
  @Order(3)
  void anOperationOutlivesAKillBetweenStoringAndApplying() {
    try (TcpProxy network = frozenRuntime("killed")) {
      String secret = "{'secretOverrides': [{'overrides': {'k': '" + SECRET + "'}}]}";
      String operation = one.provision("killed", setting("survived") + "," + secret);
      soon().until(() -> network.accepted() > 0);
      List<String> holders =
          soon()
              .until(
                  () -> database.query("SELECT application_name" + ATTEMPTS),
                  names -> !names.isEmpty());
      boolean oneHoldsIt = holders.contains("one");
      survivor = oneHoldsIt ? two : one;

      (oneHoldsIt ? one : two).process().kill();
      assertThat(configData()).doesNotContain(Map.of("k", "survived"));
      createRuntime("killed");
      network.cut();

      survivor.awaitState(operation, "Succeeded");
    }
    assertThat(configData()).containsExactly(Map.of("k", "survived"));
    assertThat(Landscape.secrets().list().get(0).getData().get("k"))
        .asString(UTF_8)
        .isEqualTo(SECRET);
  }

  @Test
  @Order(4)
  void anOperationFailsAtItsDeadlineAndAnUpgradeTriesAgain() {
    String provision = survivor.provision("never", setting("never"));
    survivor.awaitMessage(provision, "kubeconfig-never");
    String row = " WHERE runtime_id = 'never'";
    assertThat(database.query("SELECT deadline - started_at FROM operations" + row))
        .containsExactly("02:00:00");

    database.execute("UPDATE operations SET deadline = clock_timestamp() + interval '1s'" + row);

    assertThat(survivor.awaitState(provision, "Failed").message())
        .startsWith("The deadline 20")
        .contains("kubeconfig-never");

    createRuntime("never");
    survivor.awaitState(survivor.upgrade("never", setting("at last")), "Succeeded");
    assertThat(survivor.status(provision).state()).isEqualTo("Failed");
    assertThat(configData()).containsExactly(Map.of("k", "at last"));
  }

  @Test
  @Order(5)
  void sigtermDrainsAndNoLogHoldsThePasswordFromTheUrl() {
    SampleProcess.Result drained = survivor.process().terminate();

    assertThat(drained.exitCode()).as(drained.err()).isZero();
    assertThat(one.process().err() + two.process().err())
        .doesNotContain(database.password(), SECRET);
  }

  @Test
  @Order(6)
  void aWrongKeyStopsTheStart() {
    SampleProcess.Result result =
        command(database).env("PROVISIONER_SECRET_KEY", "invented-key-16b").run();

    assertThat(result.exitCode()).isEqualTo(2);
    assertThat(result.err())
        .contains("PROVISIONER_SECRET_KEY is wrong")
        .doesNotContain("invented-key-16b", "\tat ");
  }
}
