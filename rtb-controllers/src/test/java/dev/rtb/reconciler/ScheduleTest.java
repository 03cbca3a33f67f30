package dev.rtb.reconciler;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.rtb.fixtures.TcpProxy;
import dev.rtb.manager.Manager;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import org.junit.jupiter.api.Test;

class ScheduleTest {
  private static final Duration SOON = Duration.ofMillis(100);

  private final Tenants tenants = new Tenants();
  private final SimpleMeterRegistry meters = new SimpleMeterRegistry();

  private Manager.Builder manager(SecretReconciler reconciler) {
    return Manager.builder(tenants.plane.cluster()).meters(meters).add(reconciler);
  }

  private static void eventually(Callable<Boolean> condition) {
    await().atMost(Duration.ofMinutes(1)).ignoreExceptions().until(condition);
  }

  private double gauge(String name, String... tags) {
    return meters.get("rtb.reconciler." + name).tags(tags).gauge().value();
  }

  private List<String> failing() {
    return meters.find("rtb.reconciler.failing").gauges().stream()
        .map(gauge -> gauge.getId().getTag("id"))
        .toList();
  }

  @Test
  void repeatsItsPassAndDropsTheSeriesOfARuntimeThatIsGone() {
    tenants.add("good");
    tenants.database.execute("INSERT INTO tenants VALUES ('bad', NULL)");
    try (Manager manager = manager(tenants.local().every(SOON).build()).build()) {
      manager.start();
      eventually(() -> gauge("last.pass.seconds") > 0);
      assertThat(failing()).containsExactly("bad");
      assertThat(gauge("last.success.seconds")).isZero();
      assertThat(manager.readiness().ok()).isTrue();
      assertThat(manager.readiness().warnings()).containsValue("1 of 2 runtimes failed");

      tenants.database.execute("DELETE FROM tenants WHERE name = 'bad'");
      eventually(() -> gauge("last.success.seconds") > 0);
      assertThat(failing()).isEmpty();
      assertThat(gauge("runtimes", "outcome", "failed")).isZero();
      assertThat(meters.get("rtb.reconciler.outcomes").tag("outcome", "created").counter().count())
          .isOne();
      assertThat(meters.get("rtb.reconciler.pass.duration").timer().count()).isGreaterThan(1);
    }
  }

  @Test
  void retriesAFailedListingAndADeadClusterLongBeforeTheNextPass() {
    tenants.add("a");
    tenants.database.execute("ALTER TABLE tenants RENAME TO away");
    SecretReconciler reconciler =
        tenants.remote().timeout(Duration.ofSeconds(2)).retryAfter(SOON).build();
    try (var proxy = TcpProxy.to();
        Manager manager = manager(reconciler).build()) {
      tenants.kubeconfig("a", proxy.reroute(tenants.plane.kubeconfig()));
      manager.start();
      eventually(() -> reconciler.latest().sourceFailure().isPresent());

      tenants.database.execute("ALTER TABLE away RENAME TO tenants");
      eventually(() -> failing().contains("a"));

      proxy.backends(tenants.plane.url().getPort());
      eventually(() -> gauge("last.success.seconds") > 0);
      assertThat(tenants.secrets.get("a")).isPresent();
      assertThat(meters.get("rtb.reconciler.pass.duration").timer().count()).isOne();
    }
  }

  @Test
  void runsOnTheLeaderAloneAndStopsInTheMiddleOfAPass() {
    tenants.add("a");
    SecretReconciler second = tenants.local().build();
    try (var silent = TcpProxy.to(tenants.plane.url().getPort()).freeze();
        Manager leader = elected(manager(tenants.remote().timeout(Duration.ofHours(1)).build()));
        Manager follower = elected(Manager.builder(tenants.plane.cluster()).add(second))) {
      tenants.kubeconfig("a", silent.reroute(tenants.plane.kubeconfig()));
      leader.start();
      eventually(() -> silent.accepted() > 0);
      follower.start();
      assertThat(second.latest().entries()).isEmpty();

      leader.close();

      assertThat(leader.liveness().ok()).isTrue();
      eventually(() -> second.latest().count(Report.Outcome.CREATED) == 1);
    }
  }

  private Manager elected(Manager.Builder builder) {
    return builder.leaderElection(tenants.namespace, "reconciler").build();
  }
}
