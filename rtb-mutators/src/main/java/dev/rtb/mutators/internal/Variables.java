package dev.rtb.mutators.internal;

import dev.rtb.api.ContainerEditor;
import dev.rtb.api.PodEditor;
import dev.rtb.api.PodMutation;
import java.util.List;

/** Makes one value the effective value of some variables, in every container. */
record Variables(List<String> names, String value) implements PodMutation {

  @Override
  public void apply(PodEditor pod) {
    for (ContainerEditor container : pod.containers()) {
      for (String name : names) {
        if (container.setEnv(name, value)) {
          pod.warn(
              "container \"%s\" had its own %s, which was replaced with \"%s\""
                  .formatted(container.name(), name, value));
        }
      }
    }
  }
}
