package dev.rtb.samples.springhost;

import dev.rtb.api.PodMutation;
import dev.rtb.api.PodMutator;
import dev.rtb.api.Settings;
import org.springframework.stereotype.Component;

/** Gives each Pod its namespace's cost centre. Being a bean is all the registration it needs. */
// snippet spring-mutator
@Component
final class LabelCostCentre implements PodMutator {
  @Override
  public String feature() {
    return "label-cost-centre";
  }

  @Override
  public PodMutation configure(Settings settings) {
    String label = settings.string("label");
    String fallback = settings.string("fallback");
    return pod -> pod.setLabel(label, pod.namespaceLabels().getOrDefault(label, fallback));
  }
}
// end snippet
