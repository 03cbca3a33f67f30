package dev.rtb.samples.demo;

import dev.rtb.api.PodMutation;
import dev.rtb.api.PodMutator;
import dev.rtb.api.Settings;

// snippet readme-mutator
public final class AddProxy implements PodMutator {
  @Override
  public String feature() {
    return "add-proxy"; // its config key, opt-in annotation and metric label
  }

  @Override
  public PodMutation configure(Settings settings) {
    String url = settings.string("url");
    return pod -> pod.containers().forEach(c -> c.setEnv("HTTPS_PROXY", url));
  }
}
// end snippet
