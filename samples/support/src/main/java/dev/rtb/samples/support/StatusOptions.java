package dev.rtb.samples.support;

import dev.rtb.cluster.Cluster;
import dev.rtb.manager.Manager;
import io.micrometer.core.instrument.binder.jvm.JvmMemoryMetrics;
import io.micrometer.core.instrument.binder.jvm.JvmThreadMetrics;
import io.micrometer.core.instrument.binder.system.FileDescriptorMetrics;
import io.micrometer.core.instrument.binder.system.ProcessorMetrics;
import io.micrometer.core.instrument.binder.system.UptimeMetrics;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.util.function.Supplier;
import picocli.CommandLine.Option;

/** The flags for metrics and probes. Add it as a picocli mixin. */
public final class StatusOptions {
  @Option(
      names = "--metrics-bind-address",
      paramLabel = "ADDRESS",
      description = "Where /metrics is served; 0 for nowhere. Default: :8080.")
  private BindAddress metrics = BindAddress.parse(":8080");

  @Option(
      names = "--health-probe-bind-address",
      paramLabel = "ADDRESS",
      description = "Where /healthz and /readyz are served; 0 for nowhere. Default: :8081.")
  private BindAddress probes = BindAddress.parse(":8081");

  /** Returns a builder of a Manager that serves its metrics and probes where the flags say. */
  public Manager.Builder manager(Cluster cluster) {
    return manager(cluster, new PrometheusMeterRegistry(PrometheusConfig.DEFAULT), metrics, probes);
  }

  /** As {@link #manager(Cluster)}, for a command with flags or collectors of its own. */
  public static Manager.Builder manager(
      Cluster cluster, PrometheusMeterRegistry registry, BindAddress metrics, BindAddress probes) {
    Manager.Builder builder = Manager.builder(cluster).meters(registry);
    metrics.socket().ifPresent(address -> builder.metrics(address, new Scrape(registry)));
    probes.socket().ifPresent(builder::probes);
    return builder;
  }

  /** Binds the JVM's meters at the first scrape, which keeps JMX off the path to readiness. */
  private static final class Scrape implements Supplier<String> {
    private final PrometheusMeterRegistry registry;
    private boolean bound;

    Scrape(PrometheusMeterRegistry registry) {
      this.registry = registry;
    }

    @Override
    public synchronized String get() {
      if (!bound) {
        bound = true;
        new JvmMemoryMetrics().bindTo(registry);
        new JvmThreadMetrics().bindTo(registry);
        new ProcessorMetrics().bindTo(registry);
        new FileDescriptorMetrics().bindTo(registry);
        new UptimeMetrics().bindTo(registry);
      }
      return registry.scrape();
    }
  }
}
