package dev.rtb.samples.bootstrapper.fuzz;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.rtb.api.PodMutator;
import dev.rtb.pipeline.ClusterView;
import dev.rtb.pipeline.ConfigException;
import dev.rtb.pipeline.ConfigSource;
import dev.rtb.pipeline.Outcome;
import dev.rtb.pipeline.Pipeline;
import dev.rtb.pipeline.PodRequest;
import dev.rtb.samples.bootstrapper.kyma.KymaSource;
import java.util.List;
import java.util.ServiceLoader;
import java.util.function.Consumer;

/** A config of either format: a ConfigException, or a pipeline that adapts a Pod once. */
final class ConfigTarget implements Consumer<byte[]> {
  private static final byte[] POD =
      """
      {"metadata": {"annotations": {"rt-cfg.kyma-project.io/all": "true"}},
       "spec": {"containers": [{"name": "a", "image": "nginx"}, {"name": "b", "image": "ghcr.io/a/b"}]}}"""
          .getBytes(UTF_8);

  private final List<PodMutator> mutators =
      ServiceLoader.load(PodMutator.class).stream().map(ServiceLoader.Provider::get).toList();

  @Override
  public void accept(byte[] input) {
    var source =
        new ConfigSource() {
          @Override
          public String name() {
            return "config";
          }

          @Override
          public byte[] read() {
            return input;
          }
        };
    Pipeline pipeline;
    try {
      pipeline = build(new KymaSource(source, "ns2", this::build, warning -> {}));
    } catch (ConfigException refused) {
      if (refused.problems().isEmpty()) {
        throw refused;
      }
      return;
    }
    Outcome first = pipeline.apply(PodRequest.ofNewPod("a", POD), ClusterView.offline());
    Oracle.require(first.failures().isEmpty(), "a config that loads makes a feature fail", first);
    Outcome second = pipeline.apply(PodRequest.ofNewPod("a", first.pod()), ClusterView.offline());
    Oracle.require(!second.changed(), "a second pass changes the Pod", second);
  }

  /** Searching the class path for each input would take most of the time. */
  private Pipeline build(ConfigSource source) {
    Pipeline.Builder builder =
        Pipeline.builder(source)
            .classLoader(ClassLoader.getPlatformClassLoader())
            .defaultSetting("add-img-pull-secret", "name", "pull");
    mutators.forEach(builder::mutator);
    return builder.build();
  }
}
