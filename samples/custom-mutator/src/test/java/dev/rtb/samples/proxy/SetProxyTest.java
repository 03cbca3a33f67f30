package dev.rtb.samples.proxy;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.rtb.testkit.MutatorTester;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SetProxyTest {
  private static final String PROXY = "http://proxy.example:3128";

  private final MutatorTester tester =
      MutatorTester.of("set-proxy").settings("httpsProxy: " + PROXY);

  @Test
  void setsTheProxyInBothLetterCases() {
    // snippet test-set-proxy
    var result =
        MutatorTester.of("set-proxy")
            .settings("httpsProxy: http://proxy.example:3128")
            .mutate("spec: {containers: [{name: app, image: nginx}]}");

    assertThat(result.env("app"))
        .containsEntry("HTTPS_PROXY", "http://proxy.example:3128")
        .containsOnlyKeys("HTTPS_PROXY", "https_proxy", "NO_PROXY", "no_proxy");
    // end snippet
  }

  @Test
  void trafficInsideTheClusterGoesDirect() {
    var result =
        tester
            .settings(
                "{httpProxy: '%s', clusterDomain: k8s.example, noProxy: ['.corp.example, git']}"
                    .formatted(PROXY))
            .mutate(podWithEnv(""));

    assertThat(result.env("app").get("NO_PROXY").split(","))
        .contains("localhost", "$(KUBERNETES_SERVICE_HOST)", "10.0.0.0/8", ".svc")
        .endsWith(".k8s.example", ".corp.example", "git");
  }

  @Test
  void addsToAContainersOwnExceptions() {
    var env = tester.mutate(podWithEnv("{name: no_proxy, value: 'db, localhost'}")).env("app");

    assertThat(env.get("no_proxy")).startsWith("db,localhost,127.0.0.1,").endsWith(".local");
    assertThat(env.get("NO_PROXY")).isEqualTo(env.get("no_proxy"));
  }

  @Test
  void aContainerThatBypassesEveryProxyStillDoes() {
    assertThat(tester.mutate(podWithEnv("{name: NO_PROXY, value: '*'}")).env("app"))
        .containsEntry("no_proxy", "*");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "{name: https_proxy, value: 'http://own.example'}",
        "{name: HTTPS_PROXY, value: ''}",
        "{name: NO_PROXY, valueFrom: {configMapKeyRef: {name: net, key: direct}}}"
      })
  void aContainerKeepsItsOwnProxySettings(String variable) {
    var result = tester.mutate(podWithEnv(variable));

    assertThat(result.changed()).isFalse();
    assertThat(result.warnings()).singleElement().asString().contains("keeps its own");
  }

  @Test
  void reportsEveryBadSettingAndNeverAPassword() {
    tester.settings("{httpProxy: 'proxy.example:3128', httpsProxy: 'http://me:hunter2@p.example'}");

    assertThatThrownBy(() -> tester.mutate(podWithEnv("")))
        .hasMessageContaining("httpProxy: must be a URL")
        .hasMessageContaining("httpsProxy: must hold no credentials")
        .hasMessageNotContaining("hunter2");
  }

  @Test
  void needsAProxy() {
    assertThatThrownBy(() -> tester.settings("{}").mutate(podWithEnv("")))
        .hasMessageContaining("set httpsProxy, httpProxy or both");
  }

  private static String podWithEnv(String entries) {
    return "spec: {containers: [{name: app, image: nginx, env: [" + entries + "]}]}";
  }
}
