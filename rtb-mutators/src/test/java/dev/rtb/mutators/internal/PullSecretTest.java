package dev.rtb.mutators.internal;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rtb.testkit.MutatorTester;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PullSecretTest {

  @ParameterizedTest
  @CsvSource({
    "M.example/app, true",
    "acme/app, true",
    "acme-two/app, false",
    "m.example.org/app, false",
    "m.example:5000/app, false",
    "m.example/NOT/valid, false"
  })
  void isAddedOnlyForAnImageOfAListedRegistry(String image, boolean added) {
    var tester =
        MutatorTester.of("add-img-pull-secret")
            .settings("{name: ours, registries: [m.example, docker.io/acme]}");
    String inContainer = "spec: {containers: [{name: a, image: x}, {name: b, image: '%s'}]}";
    String inVolume =
        "spec: {containers: [{name: a}], volumes: [{name: v, image: {reference: '%s'}}]}";

    assertThat(tester.mutate(inContainer.replace("%s", image)).changed()).isEqualTo(added);
    assertThat(tester.mutate(inVolume.replace("%s", image)).changed()).isEqualTo(added);
  }
}
