package dev.rtb.overrides;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.rtb.cluster.Api;
import dev.rtb.cluster.Cluster;
import dev.rtb.overrides.InstallerOverrides.Result;
import dev.rtb.testkit.ControlPlane;
import io.kubernetes.client.openapi.models.V1ConfigMap;
import io.kubernetes.client.openapi.models.V1ObjectMeta;
import io.kubernetes.client.openapi.models.V1Secret;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class ApplyTest {
  @RegisterExtension static final ControlPlane plane = ControlPlane.shared();

  private static final String FIRST = "rtb-global-0001";
  private static final String SECOND = "rtb-global-0002";

  private static Cluster cluster;
  private static Api<V1ConfigMap> configMaps;
  private static Api<V1Secret> secrets;

  @BeforeAll
  static void connectAndSeeTheNamespaceMadeForNoEntries() {
    cluster = Cluster.fromKubeconfig(plane.kubeconfig());
    configMaps = cluster.api(V1ConfigMap.class).in("kyma-installer");
    secrets = cluster.api(V1Secret.class).in("kyma-installer");
    assertThat(globals().apply(cluster))
        .isEqualTo(new Result(List.of(), List.of(), List.of(), false));
    assertThat(plane.kubectl("get", "namespace", "kyma-installer")).contains("Active");
  }

  @AfterEach
  void clear() {
    names().forEach(configMaps::delete);
    secrets.list().forEach(secret -> secrets.delete(secret.getMetadata().getName()));
  }

  @AfterAll
  static void disconnect() {
    cluster.close();
  }

  private static InstallerOverrides globals(String... values) {
    InstallerOverrides.Builder builder = InstallerOverrides.builder();
    List.of(values).forEach(value -> builder.config(Map.of("k", value)));
    return builder.build();
  }

  private static List<String> names() {
    return configMaps.stream().map(map -> map.getMetadata().getName()).sorted().toList();
  }

  private static List<String> values() {
    return configMaps.stream().map(map -> map.getData().get("k")).toList();
  }

  private static void create(String name, Map<String, String> labels) {
    configMaps.create(
        new V1ConfigMap()
            .metadata(new V1ObjectMeta().name(name).labels(labels))
            .data(Map.of("k", "theirs")));
  }

  @Test
  void eachEntryBecomesOneLabelledObjectAndASecondCallWritesNothing() {
    String password = "p\0ä\u0085ß\r\n: {{x}} 🔑";
    // snippet installer-overrides
    InstallerOverrides overrides =
        InstallerOverrides.builder()
            .config(Map.of("global.domainName", "kyma.example"))
            .secret("monitoring", Map.of("grafana.password", password))
            .build();
    Map<String, Object> values = overrides.values("monitoring"); // the password is ***
    InstallerOverrides.Result result = overrides.apply(cluster);
    // end snippet

    assertThat(values).containsEntry("grafana", Map.of("password", "***"));
    assertThat(result.written()).hasSize(2).startsWith("ConfigMap kyma-installer/" + FIRST);
    V1ConfigMap global = configMaps.labels("installer=overrides,!component").list().get(0);
    assertThat(global.getData()).isEqualTo(Map.of("global.domainName", "kyma.example"));
    V1Secret secret = secrets.labels("installer=overrides,component=monitoring").list().get(0);
    assertThat(new String(secret.getData().get("grafana.password"), UTF_8)).isEqualTo(password);

    assertThat(overrides.apply(cluster).written()).isEmpty();
    assertThat(configMaps.list()).containsExactly(global);
  }

  @Test
  void theApiServerListsMoreThanAHundredEntriesInTheGivenOrder() {
    String[] values = IntStream.range(0, 102).mapToObj(Integer::toString).toArray(String[]::new);
    globals(values).apply(cluster);
    assertThat(values()).containsExactly(values);

    assertThat(globals("only").apply(cluster).pruned()).hasSize(101);
    assertThat(values()).containsExactly("only");
  }

  @Test
  void whatTheRulesAcceptTheApiServerAccepts() {
    Map<String, String> largest = Map.of("k", "\"".repeat((1 << 20) - 1));
    Result result =
        InstallerOverrides.builder()
            .config("A_." + "c".repeat(60), Map.of("k".repeat(253), "", ".a", "", "-_.", ""))
            .config(largest)
            .secret(largest)
            .secret("empty", Map.of())
            .build()
            .apply(cluster);
    assertThat(result.written()).hasSize(4);
  }

  @Test
  void oneComponentsChangeLeavesAnothersObjectsUnwritten() {
    Map<String, String> data = Map.of("k", "v");
    InstallerOverrides.builder().secret("a", data).secret("b", data).build().apply(cluster);

    Result result = InstallerOverrides.builder().secret("b", data).build().apply(cluster);

    assertThat(result.written()).isEmpty();
    assertThat(result.pruned())
        .singleElement()
        .asString()
        .startsWith("Secret kyma-installer/rtb-a");
  }

  @Test
  void othersOverridesAndCopiesOfOursAreNotPruned() {
    globals("ours").apply(cluster);
    create("by-hand", Map.of("installer", "overrides"));
    create("copied", configMaps.get(FIRST).orElseThrow().getMetadata().getLabels());
    create(SECOND, Map.of("installer", "overrides"));

    assertThat(globals().apply(cluster).pruned()).hasSize(1);
    assertThat(names()).containsExactly("by-hand", "copied", SECOND);
  }

  @Test
  void aForeignObjectWithOurNameHoldsBackTheWholeChange() {
    globals("old").apply(cluster);
    create(SECOND, Map.of("installer", "overrides"));

    Result result = globals("new", "newer").apply(cluster);

    assertThat(result.conflicts()).containsExactly("ConfigMap kyma-installer/" + SECOND);
    assertThat(values()).containsExactly("old", "theirs");

    configMaps.delete(SECOND);
    assertThat(globals("new", "newer").apply(cluster).conflicts()).isEmpty();
    assertThat(values()).containsExactly("new", "newer");
  }

  @Test
  void aGlobalObjectLosesAComponentLabelButKeepsOtherLabels() {
    globals("v").apply(cluster);
    configMaps.patch(
        FIRST, Api.Patch.MERGE, "{\"metadata\":{\"labels\":{\"component\":\"\",\"team\":\"x\"}}}");

    globals("v").apply(cluster);

    assertThat(configMaps.get(FIRST).orElseThrow().getMetadata().getLabels())
        .containsKey("team")
        .doesNotContainKey("component");
  }

  @Test
  void aCheckpointThatThrowsStopsTheRest() {
    Runnable lostAfterOneWrite =
        () -> {
          if (!names().isEmpty()) {
            throw new IllegalStateException("lost the lock");
          }
        };

    assertThatThrownBy(() -> globals("1", "2").apply(cluster, lostAfterOneWrite))
        .hasMessage("lost the lock");
    assertThat(values()).containsExactly("1");
  }

  @Test
  void theInstallationIsTriggeredOnlyAfterWritingAndThenPruning() {
    plane.apply(
        """
        apiVersion: apiextensions.k8s.io/v1
        kind: CustomResourceDefinition
        metadata: {name: installations.installer.kyma-project.io}
        spec:
          group: installer.kyma-project.io
          scope: Namespaced
          names: {kind: Installation, plural: installations}
          versions:
            - {name: v1alpha1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}
        """);
    plane.kubectl(
        "wait", "--for=condition=Established", "crd/installations.installer.kyma-project.io");
    assertThat(globals("old", "unwanted").apply(cluster).triggered()).isFalse();
    plane.apply(
        """
        apiVersion: installer.kyma-project.io/v1alpha1
        kind: Installation
        metadata: {name: kyma-installation, labels: {team: x}}
        """);
    // Only its metadata is read, so any model will do.
    Api<V1ConfigMap> installations =
        cluster
            .api(V1ConfigMap.class, "installer.kyma-project.io/v1alpha1", "installations")
            .in("default");
    var seen = new ArrayList<String>();
    Runnable look =
        () ->
            seen.add(values() + " " + installations.labels("team=x,action=install").list().size());

    assertThat(globals("new").apply(cluster, look).triggered()).isTrue();
    look.run();

    assertThat(seen.stream().distinct())
        .containsExactly("[old, unwanted] 0", "[new, unwanted] 0", "[new] 0", "[new] 1");
    installations.delete("kyma-installation");
  }
}
