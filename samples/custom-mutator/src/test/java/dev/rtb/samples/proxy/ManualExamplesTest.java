package dev.rtb.samples.proxy;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rtb.api.PodMutation;
import dev.rtb.api.PodMutator;
import dev.rtb.api.Settings;
import dev.rtb.testkit.MutatorTester;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** The mutators that docs/mutators.md shows. */
public class ManualExamplesTest {
  private static final String POD = "spec: {containers: [{name: app, image: nginx}]}";

  // snippet mutator-time-zone
  public static final class SetTimeZone implements PodMutator {
    @Override
    public String feature() {
      return "set-time-zone";
    }

    @Override
    public PodMutation configure(Settings settings) {
      String zone = settings.string("zone");
      return pod -> pod.containers().forEach(c -> c.setEnv("TZ", zone));
    }
  }

  // end snippet

  static final class AddLogShipper implements PodMutator {
    @Override
    public String feature() {
      return "add-log-shipper";
    }

    // snippet mutator-log-shipper
    @Override
    public PodMutation configure(Settings settings) {
      var sidecar = Map.of("name", "log-shipper", "image", settings.string("image"));
      var volume = Map.of("name", "logs", "emptyDir", Map.of());
      return pod -> {
        if (!pod.addVolume(volume)) {
          pod.warn("the Pod has another volume named logs");
          return;
        }
        pod.addSidecar(sidecar).setEnv("NAMESPACE", pod.namespace());
        pod.containers().forEach(c -> c.addMount("logs", "/var/log/app", /* readOnly= */ false));
      };
    }
    // end snippet
  }

  @Test
  void theTimeZoneIsSet() {
    var result = MutatorTester.of(new SetTimeZone()).settings("zone: Europe/Berlin").mutate(POD);

    assertThat(result.env("app")).containsEntry("TZ", "Europe/Berlin");
  }

  @Test
  void theSidecarSharesAVolumeWithTheApplication() {
    var result = MutatorTester.of(new AddLogShipper()).settings("image: shipper:1").mutate(POD);

    assertThat(result.get("/spec/initContainers/0/volumeMounts/0/name")).isEqualTo("logs");
    assertThat(result.get("/spec/containers/0/volumeMounts/0/name")).isEqualTo("logs");
  }
}
