package dev.rtb.testkit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.rtb.api.PodMutation;
import dev.rtb.api.PodMutator;
import dev.rtb.api.Settings;
import dev.rtb.pipeline.ConfigException;
import java.util.Map;
import java.util.function.Function;
import org.junit.jupiter.api.Test;

class MutatorTesterTest {
  private static final String POD = "spec: {containers: [{name: app, image: nginx}]}";

  private record Feature(Function<Settings, PodMutation> reader) implements PodMutator {
    @Override
    public String feature() {
      return "test";
    }

    @Override
    public PodMutation configure(Settings settings) {
      return reader.apply(settings);
    }
  }

  private static MutatorTester tester(PodMutation mutation) {
    return MutatorTester.of(new Feature(settings -> mutation));
  }

  @Test
  void itGivesTheMutatorItsSettingsNamespaceAndCluster() {
    MutatorTester tester =
        MutatorTester.of(
            new Feature(
                settings -> {
                  String name = settings.string("variable");
                  return pod -> {
                    pod.containers().get(0).setEnv(name, pod.namespaceLabels().get("team"));
                    pod.warn("served: " + pod.clusterServes("a.io", "things"));
                  };
                }));
    assertThatThrownBy(() -> tester.mutate(POD))
        .isInstanceOf(ConfigException.class)
        .hasMessageContaining("variable: is required");

    MutatorTester.Result result =
        tester
            .settings("variable: TEAM")
            .namespace("shop", Map.of("team", "blue"), Map.of())
            .withoutApi("a.io", "things")
            .mutate(POD);

    assertThat(result.env("app")).isEqualTo(Map.of("TEAM", "blue"));
    assertThat(result.get("/spec/containers/0/image")).isEqualTo("nginx");
    assertThat(result.get("/metadata")).isNull();
    assertThat(result.warnings()).containsExactly("test: served: false");
  }

  @Test
  void itCatchesAMutatorThatChangesThePodAgain() {
    assertThatThrownBy(
            () ->
                tester(p -> p.containers().forEach(c -> c.setImage("m/" + c.image()))).mutate(POD))
        .isInstanceOf(AssertionError.class)
        .hasMessageContainingAll("not idempotent", "m/m/nginx");
  }

  @Test
  void itCatchesAMutatorThatDropsUnknownFields() {
    PodMutation rebuilds = p -> p.set("/spec/containers/0", Map.of("name", "app", "image", "x"));
    assertThatThrownBy(() -> tester(rebuilds).mutate(POD))
        .isInstanceOf(AssertionError.class)
        .hasMessageContaining("drops unknown fields of spec.containers[app]");
  }

  @Test
  void itShowsWhatAMutatorThrew() {
    IllegalStateException cause = new IllegalStateException("boom");
    PodMutation throwing =
        pod -> {
          throw cause;
        };
    assertThatThrownBy(() -> tester(throwing).mutate(POD))
        .isInstanceOf(AssertionError.class)
        .hasCause(cause);
  }

  @Test
  void itSaysHowToRegisterAMutatorThatIsNotFound() {
    assertThatThrownBy(() -> MutatorTester.of("missing")).hasMessageContaining("META-INF/services");
  }
}
