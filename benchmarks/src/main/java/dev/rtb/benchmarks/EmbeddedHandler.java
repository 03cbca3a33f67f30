package dev.rtb.benchmarks;

import dev.rtb.cluster.Cluster;
import dev.rtb.manager.Manager;
import dev.rtb.pipeline.ConfigSource;
import dev.rtb.pipeline.Pipeline;
import dev.rtb.webhook.AdmissionHandler;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.nio.file.Path;
import java.time.Duration;

/** RTB's whole handler in this JVM: its caches, watchdog, bulkheads and Prometheus meters. */
final class EmbeddedHandler implements AutoCloseable {
  private static final Duration TIMEOUT = Duration.ofSeconds(10);

  private final Cluster cluster;
  private final AdmissionHandler handler;
  private final Manager manager;

  EmbeddedHandler(Path kubeconfig, String config) {
    cluster = Cluster.fromKubeconfig(kubeconfig);
    handler =
        AdmissionHandler.builder(Pipeline.builder(ConfigSource.text("config.yaml", config)).build())
            .build();
    manager =
        Manager.builder(cluster)
            .meters(new PrometheusMeterRegistry(PrometheusConfig.DEFAULT))
            .add(handler)
            .build();
    manager.start();
  }

  byte[] answer(byte[] review) {
    return handler.handle(review, TIMEOUT).body();
  }

  @Override
  public void close() {
    manager.close();
    cluster.close();
  }
}
