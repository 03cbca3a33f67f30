package dev.rtb.housekeeper;

import static dev.rtb.housekeeper.Site.FEATURE;
import static dev.rtb.housekeeper.Site.json;
import static dev.rtb.housekeeper.Site.until;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonObject;
import dev.rtb.cluster.Api;
import dev.rtb.manager.Manager;
import dev.rtb.pipeline.Pipeline;
import dev.rtb.testkit.ControlPlane;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Eviction against real controllers, with no more rights than the Javadoc names. */
class EvictionTest {
  @RegisterExtension
  static final ControlPlane plane = ControlPlane.builder().controllerManager(true).shared();

  private Site site;

  @BeforeEach
  void open() {
    site = new Site(plane);
  }

  @AfterEach
  void close() {
    site.close();
  }

  private Housekeeper.Builder evicting() {
    return evicting(site.pipeline().build());
  }

  private static Housekeeper.Builder evicting(Pipeline pipeline) {
    return Housekeeper.builder(pipeline).evictWhen(() -> true).minimumAge(Duration.ZERO);
  }

  @Test
  void missedPodsAreReplacedWithinTheBudgetAndNoOtherIsTouched() {
    site.workload("Deployment", "web", "'replicas':3", 3);
    site.workload("StatefulSet", "db", "'replicas':2", 1);
    Api<JsonObject> nodes = plane.cluster().api(JsonObject.class, "v1", "nodes");
    nodes.create(json("{'metadata':{'name':'" + site.namespace + "'}}"));
    nodes.patch(site.namespace, Api.Patch.MERGE, "{\"spec\":{\"taints\":null}}");
    site.workload("DaemonSet", "agent", "'minReadySeconds':0", 1);
    site.adaptNewPods();
    site.workload("Deployment", "correct", "'replicas':1", 1);
    List<String> correct = site.names("correct");

    site.start(evicting().evictionsPerRun(2));
    until(() -> site.evicted().size() == 5);

    assertThat(site.nextReport().pods()).isEmpty();
    assertThat(site.reports)
        .allMatch(report -> report.pods().stream().filter(DriftReport.Pod::evicted).count() <= 2);
    assertThat(site.names("correct")).isEqualTo(correct);
    assertThat(site.names("web")).hasSize(3);
    assertThat(site.events("DriftedPodEvicted")).hasSize(5);
    assertThat(site.meters.counter("rtb.housekeeper.evictions", "result", "evicted").count())
        .isEqualTo(5);
  }

  @Test
  void aPodThatNoControllerIsKnownToRecreateStays() {
    site.pod("bare", "");
    site.api("batch/v1", "jobs")
        .create(
            json(
                """
                {'metadata':{'name':'job'},'spec':{'template':{'metadata':{'labels':{'app':'job'}},
                 'spec':{'restartPolicy':'Never','containers':[{'name':'a','image':'a'}]}}}}"""));
    until(() -> site.names("job").size() == 1);
    site.pod(
        "look-alike",
        ",'ownerReferences':[{'apiVersion':'other.example/v1','kind':'StatefulSet','name':'x',"
            + "'uid':'1','controller':true}]");
    site.adaptNewPods();

    site.start(evicting());

    assertThat(site.nextReasons())
        .containsExactly(
            "no controller would recreate it",
            "its owner is not known to recreate Pods",
            "its owner is not known to recreate Pods");
    assertThat(site.evicted()).isEmpty();
  }

  @Test
  void nothingGoesWhileTheWebhookIsNotReadyOrAMutatorFailsOrTheConfigIsBad() {
    site.workload("ReplicaSet", "web", "'replicas':1", 1);
    site.adaptNewPods();
    site.pod("odd", ",'labels':{'odd':'true'}");
    var ready = new AtomicBoolean();
    var failing = new AtomicBoolean();
    var flaky =
        new DriftTest.Feature(
            "flaky",
            pod -> {
              if (failing.get() && pod.label("odd").isPresent()) {
                throw new IllegalStateException("planned");
              }
            });
    String good = site.configWith(FEATURE + ": {name: pull}, flaky: {}");
    site.config = good;
    Pipeline pipeline = site.pipeline().mutator(flaky).build();

    site.start(evicting(pipeline).evictWhen(ready::get));
    assertThat(site.nextReasons()).containsExactly("the webhook is not ready");

    failing.set(true);
    site.nextReport();
    ready.set(true);
    assertThat(site.nextReasons())
        .containsExactly("flaky failed on Pod " + site.namespace + "/odd");
    assertThat(site.gauge("unjudged")).isEqualTo(1);

    site.config = "features: [";
    pipeline.reload();
    failing.set(false);
    assertThat(site.nextReasons()).containsExactly("the config has an error");
    assertThat(site.evicted()).isEmpty();

    site.config = good;
    until(() -> site.evicted().size() == 1);
    assertThat(site.reports.stream().flatMap(report -> report.drifted().stream()))
        .anyMatch(pod -> pod.keptBecause().orElse("").equals("the config has only just changed"));
  }

  @Test
  void theFirstRunWaitsForTheWebhookAndNotForTheInterval() {
    site.workload("ReplicaSet", "web", "'replicas':1", 1);
    Api<JsonObject> sets = site.api("apps/v1", "replicasets");
    until(() -> sets.get("web").orElseThrow().toString().contains("\"observedGeneration\":1"));
    Pipeline pipeline = site.pipeline().build();
    var asked = new AtomicInteger();
    BooleanSupplier webhookIsReady = () -> asked.incrementAndGet() > 3;
    List<DriftReport.Pod> drifted = new CopyOnWriteArrayList<>();
    // snippet housekeeper
    Housekeeper housekeeper =
        Housekeeper.builder(pipeline)
            .every(Duration.ofMinutes(10))
            .evictWhen(webhookIsReady)
            .onReport(report -> report.drifted().forEach(drifted::add))
            .build();
    // end snippet
    site.adaptNewPods();

    Clock later = Clock.offset(Clock.systemUTC(), Duration.ofMinutes(2));
    try (Manager manager = Manager.builder(plane.cluster()).clock(later).add(housekeeper).build()) {
      manager.start();
      until(() -> !drifted.isEmpty());
    }

    assertThat(drifted).singleElement().matches(DriftReport.Pod::evicted);
  }

  @Test
  void aPodCreatedAMomentAgoIsReportedButStays() {
    site.workload("ReplicaSet", "web", "'replicas':1", 1);
    site.adaptNewPods();

    site.start(evicting().minimumAge(Duration.ofHours(1)));

    assertThat(site.nextReasons()).containsExactly("it was created a moment ago");
  }

  @Test
  void anUnadaptedReplacementStopsAllEvictionUntilItHasAnAdaptedSuccessor() {
    site.workload("ReplicaSet", "a", "'replicas':1", 1);
    site.workload("ReplicaSet", "b", "'replicas':2", 2);
    List<String> spared = site.names("b");

    site.start(evicting());
    until(() -> !site.evicted().isEmpty());

    assertThat(site.nextReasons()).hasSize(3).allMatch(why -> why.endsWith("came back unadapted"));
    assertThat(site.gauge("halted", "reason", "unadapted")).isEqualTo(1);
    assertThat(site.manager.readiness().ok()).isTrue();
    assertThat(site.manager.readiness().warnings().toString())
        .contains("ReplicaSet/a came back unadapted");
    assertThat(site.events("EvictionHalted")).hasSize(1);

    site.api("v1", "pods").delete(site.names("a").get(0));
    until(() -> site.names("a").size() == 1);
    site.adaptNewPods();
    site.nextReport();
    assertThat(site.names("b")).isEqualTo(spared);

    site.api("v1", "pods").delete(site.names("a").get(0));
    until(() -> site.evicted().containsAll(spared));
    assertThat(site.gauge("halted", "reason", "unadapted")).isZero();
  }

  @Test
  void aNewConfigLiftsTheStop() {
    site.workload("ReplicaSet", "web", "'replicas':1", 1);
    site.start(evicting().backOff(Duration.ofHours(1)));
    until(() -> site.evicted().size() == 1);

    site.adaptNewPods();
    site.config = site.configWith(FEATURE + ": {name: pull}") + " # changed";

    until(() -> site.evicted().size() == 2);
    assertThat(site.nextReport().pods()).isEmpty();
  }

  @Test
  void readyPodsGoOneAtATimeWithNoDisruptionBudget() {
    site.workload("Deployment", "a", "'replicas':2", 2);
    site.workload("ReplicaSet", "b", "'replicas':1", 1);
    List<String> old = site.names("a");
    old.forEach(site::makeReady);
    site.names("b").forEach(site::makeReady);
    site.adaptNewPods();

    site.start(evicting().replacementTimeout(Duration.ofMillis(500)));
    until(() -> site.names("a").size() == 2 && !site.evicted().isEmpty());

    assertThat(site.nextReasons()).hasSize(2).allMatch(why -> why.endsWith("is not ready"));
    assertThat(site.evicted()).hasSize(1);
    assertThat(site.gauge("halted", "reason", "overdue")).isEqualTo(1);
    assertThat(site.events("ReplacementOverdue")).hasSize(1);

    until(
        () -> {
          for (String app : List.of("a", "b")) {
            site.pods(app).stream()
                .filter(pod -> pod.getStatus().getPhase().equals("Pending"))
                .forEach(pod -> site.makeReady(pod.getMetadata().getName()));
          }
          return site.evicted().size() == 3;
        });
  }

  @Test
  void aReadyPodStaysWhileAnotherReplicaOfItsDeploymentIsNotReady() {
    site.workload("Deployment", "web", "'replicas':1", 1);
    site.makeReady(site.names("web").get(0));
    site.adaptNewPods();
    plane.kubectl("rollout", "restart", "deployment/web", "--namespace", site.namespace);
    until(() -> site.names("web").size() == 2);

    site.start(evicting());

    assertThat(site.nextReasons()).containsExactly("not every replica of its owner is ready");
  }

  @Test
  void aDisruptionBudgetHoldsAndItsOwnerIsNotAskedAgainAtOnce() {
    site.workload("ReplicaSet", "web", "'replicas':1", 1);
    site.makeReady(site.names("web").get(0));
    Api<JsonObject> budgets = site.api("policy/v1", "poddisruptionbudgets");
    budgets.create(json("{'metadata':{'name':'all'},'spec':{'minAvailable':1,'selector':{}}}"));
    until(() -> budgets.get("all").orElseThrow().toString().contains("\"currentHealthy\":1"));
    site.adaptNewPods();

    site.start(evicting().backOff(Duration.ofHours(1)));

    assertThat(site.nextReasons())
        .singleElement()
        .asString()
        .matches("backing off until .*: a disruption budget does not allow it");
    assertThat(site.meters.counter("rtb.housekeeper.evictions", "result", "refused").count())
        .isEqualTo(1);
    assertThat(site.evicted()).isEmpty();
  }

  @Test
  void anUpdateThatIsHeldBackIsNotReleased() {
    site.workload("StatefulSet", "db", "'replicas':1,'updateStrategy':{'type':'OnDelete'}", 1);
    plane.kubectl("set", "image", "statefulset/db", "app=app:2", "--namespace", site.namespace);
    Api<JsonObject> sets = site.api("apps/v1", "statefulsets");
    until(() -> sets.get("db").orElseThrow().toString().contains("\"observedGeneration\":2"));
    site.adaptNewPods();

    site.start(evicting());

    assertThat(site.nextReasons())
        .containsExactly("its owner has an update that is under way or held back");
  }

  @Test
  void aPodThatTakesTheNameMeanwhileIsNotEvicted() {
    site.workload("StatefulSet", "db", "'replicas':1", 1);
    site.adaptNewPods();
    var judged = new AtomicInteger();
    // Its second call is the last look before the eviction.
    var swap =
        new DriftTest.Feature(
            "swap",
            pod -> {
              if (judged.incrementAndGet() == 2) {
                site.api("v1", "pods").delete("db-0");
                until(() -> site.names("db").size() == 1);
              }
            });
    site.config = site.configWith(FEATURE + ": {name: pull}, swap: {}");
    Api<JsonObject> sets = site.api("apps/v1", "statefulsets");
    until(() -> sets.get("db").orElseThrow().toString().contains("updateRevision"));

    site.start(evicting(site.pipeline().mutator(swap).build()));

    assertThat(site.nextReport().pods()).isEmpty();
    assertThat(site.reports.get(0).drifted().get(0).keptBecause())
        .contains("it changed while it was being evicted");
    assertThat(site.evicted()).isEmpty();
  }
}
