package dev.rtb.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.rtb.api.PodMutation;
import dev.rtb.api.PodMutator;
import dev.rtb.api.Settings;
import dev.rtb.cluster.Cluster;
import dev.rtb.manager.ConfigMapSource;
import dev.rtb.manager.LivePipeline;
import dev.rtb.manager.Manager;
import dev.rtb.pipeline.ConfigException;
import dev.rtb.pipeline.ConfigSource;
import dev.rtb.pipeline.Outcome;
import dev.rtb.pipeline.Pipeline;
import dev.rtb.pipeline.PodRequest;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.time.Duration;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class LivePipelineTest {
  @RegisterExtension static final ControlPlane plane = ControlPlane.shared();

  private static final Duration PATIENCE = Duration.ofSeconds(60);
  private static final String OPT_IN = "rt-cfg.kyma-project.io/tag=true";
  private static final String POD =
      "{\"spec\":{\"containers\":[{\"name\":\"a\",\"image\":\"a\"}]}}";

  private final SimpleMeterRegistry meters = new SimpleMeterRegistry();
  private final Cluster cluster = Cluster.fromKubeconfig(plane.kubeconfig());
  private Manager manager;
  private LivePipeline live;

  /** Writes its setting, and what it learns of the cluster, into labels. */
  private static final class Tag implements PodMutator {
    @Override
    public String feature() {
      return "tag";
    }

    @Override
    public PodMutation configure(Settings settings) {
      String value = settings.optionalString("value").orElse("none");
      return pod -> {
        pod.setLabel("tag", value);
        pod.setLabel("jobs", "" + pod.clusterServes("batch", "jobs"));
        pod.setLabel("widgets", "" + pod.clusterServes("example.com", "widgets"));
      };
    }
  }

  @AfterEach
  void stop() {
    if (manager != null) {
      manager.close();
    }
    cluster.close();
  }

  private static Pipeline pipeline(ConfigSource source) {
    return Pipeline.builder(source).mutator(new Tag()).build();
  }

  private void attach(ConfigSource source) {
    Pipeline pipeline = pipeline(source);
    manager =
        Manager.builder(cluster)
            .meters(meters)
            .add(context -> live = LivePipeline.attach(context, pipeline))
            .build();
    manager.start();
    await().atMost(PATIENCE).until(() -> manager.readiness().ok());
  }

  private Outcome create(String namespace) {
    return live.apply(PodRequest.ofNewPod(namespace, POD.getBytes(UTF_8)), PATIENCE);
  }

  private String labels() {
    return new String(create(plane.namespace()).patch(), UTF_8);
  }

  private void writeConfig(String key, String config) {
    plane.apply(
        "{apiVersion: v1, kind: ConfigMap, metadata: {name: rtb, namespace: %s}, data: {%s: '%s'}}"
            .formatted(plane.namespace(), key, config));
  }

  @Test
  void itFollowsANamespacesAnnotationsAndReportsAnApiThatIsNotServed() {
    attach(ConfigSource.text("config", "features: {tag: {}}"));
    assertThat(create(plane.namespace()).changed()).isFalse();

    plane.kubectl("annotate", "namespace", plane.namespace(), OPT_IN);

    await().atMost(PATIENCE).until(() -> create(plane.namespace()).changed());
    assertThat(labels()).contains("\"jobs\":\"true\"", "\"widgets\":\"false\"");
    assertThat(meters.get("rtb.api.served").tag("resource", "widgets.example.com").gauge().value())
        .isZero();
  }

  @Test
  void aNamespaceThatTheCacheLacksIsReadLiveAndNeverTakenAsBare() {
    plane.kubectl("annotate", "namespace", plane.namespace(), OPT_IN);
    live = LivePipeline.once(cluster, pipeline(ConfigSource.text("config", "features: {tag: {}}")));

    assertThat(create(plane.namespace()).changedBy()).containsExactly("tag");
    assertThat(create("no-such-namespace").failures()).containsOnlyKeys("tag");
  }

  @Test
  void aConfigMapIsReloadedAndABadOneKeepsTheLastGoodConfig() {
    String config = "{features: {tag: {value: %s}}, namespaces: {\"*\": [all]}}";
    writeConfig("config.yaml", config.formatted("one"));
    attach(ConfigMapSource.of(cluster, plane.namespace(), "rtb"));

    writeConfig("config.yaml", "features: {tga: {}}");
    await().atMost(PATIENCE).until(() -> meters.get("rtb.config.valid").gauge().value() == 0);
    assertThat(labels()).contains("\"tag\":\"one\"");
    assertThat(manager.readiness().ok()).isTrue();

    writeConfig("config.yaml", config.formatted("two"));
    await().atMost(PATIENCE).until(() -> meters.get("rtb.config.valid").gauge().value() == 1);
    assertThat(labels()).contains("\"tag\":\"two\"");
  }

  @Test
  void aMissingConfigMapOrKeyStopsStartUp() {
    ConfigSource source = ConfigMapSource.of(cluster, plane.namespace(), "rtb");
    assertThatThrownBy(() -> pipeline(source))
        .isInstanceOf(ConfigException.class)
        .hasMessageContainingAll("configmap/" + plane.namespace() + "/rtb", "does not exist");

    writeConfig("other.yaml", "features: {}");
    assertThatThrownBy(() -> pipeline(source)).hasMessageContaining("has no key config.yaml");
  }
}
