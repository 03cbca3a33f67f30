package dev.rtb.samples.bootstrapper;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rtb.fixtures.Helm;
import dev.rtb.fixtures.SampleProcess;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.yaml.snakeyaml.Yaml;

/** What Helm makes of the chart's values, with no cluster. */
class ChartValuesIT {

  @Test
  void theChartIsLintClean() {
    var result = Helm.command().args("lint", "--strict", "chart").run();

    assertThat(result.exitCode()).as(result.out()).isZero();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          '{housekeeping: {mode: off}}'                            | ''
          '{}'                                                     | events pods
          '{config: {features: {add-img-pull-secret: {}}}}'        | secrets events pods
          '{config: {overrides: {}, imagePullSecretName: a}}'      | secrets events pods
          '{config: {overrides: {}, availableFeatures: []}}'       | events pods
          '{config: {features: {add-cluster-trust-bundle: {configMap: a}}}}' | configmaps events pods
          """)
  void clusterWideRightsFollowTheFeaturesThatAreOn(String values, String resources) {
    var result = template("--values=-", "--show-only=templates/rbac.yaml").input(values).run();
    var granted = new ArrayList<String>();
    for (Object document : new Yaml().loadAll(result.out())) {
      if (document instanceof Map<?, ?> role && "ClusterRole".equals(role.get("kind"))) {
        for (Object rule : (List<?>) role.get("rules")) {
          ((List<?>) ((Map<?, ?>) rule).get("resources")).forEach(r -> granted.add((String) r));
        }
      }
    }

    assertThat(String.join(" ", granted.stream().distinct().toList()))
        .as(result.err())
        .isEqualTo(("namespaces mutatingwebhookconfigurations clusterroles " + resources).strip());
  }

  @ParameterizedTest
  @CsvSource({
    "kyma-config-v1.json, mirror-credentials",
    "kyma-config-v2.json, registry-credentials",
    "config.yaml, registry-credentials"
  })
  void eachExampleConfigGetsRightsOnItsPullSecret(String example, String secret) {
    var result = template("--set-file=config=examples/" + example).run();

    assertThat(result.out()).as(result.err()).contains("resourceNames: [\"" + secret + "\"]");
  }

  @ParameterizedTest
  @CsvSource({
    "replicaCount=3, replicaCount",
    "webhook.failurePolicy=fail, failurePolicy",
    "housekeeping.interval=10, interval",
    "config=config.yaml, --set-file",
  })
  void aBadValueIsRefusedByName(String value, String message) {
    var result = template("--set", value).run();

    assertThat(result.exitCode()).isNotZero();
    assertThat(result.err()).contains(message);
  }

  @Test
  void aUsersLabelCannotBringTheWebhooksOwnPodsIntoItsScope() {
    var result =
        template("--values=-", "--show-only=templates/deployment.yaml")
            .input("podLabels: {app.kubernetes.io/name: other, team: platform}")
            .run();

    assertThat(result.out()).contains("team: platform").doesNotContain("name: other");
  }

  private static SampleProcess.Builder template(Object... arguments) {
    return Helm.command().args("template", "rtb", "chart").args(arguments);
  }
}
