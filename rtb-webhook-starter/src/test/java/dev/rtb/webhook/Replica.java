package dev.rtb.webhook;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rtb.cluster.Cluster;
import dev.rtb.manager.Component;
import dev.rtb.manager.Manager;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.nio.file.Path;
import java.time.Clock;

/** One running copy of an application. */
record Replica(Cluster cluster, Manager manager, MeterRegistry meters) implements AutoCloseable {

  static Replica start(Path kubeconfig, Component component, Clock clock) {
    var cluster = Cluster.fromKubeconfig(kubeconfig);
    var meters = new SimpleMeterRegistry();
    var manager = Manager.builder(cluster).meters(meters).clock(clock).add(component).build();
    manager.start();
    return new Replica(cluster, manager, meters);
  }

  Replica ready() {
    Stage.eventually(() -> assertThat(manager.readiness().problems()).isEmpty());
    return this;
  }

  String whyUnready() {
    return manager.readiness().problems().toString();
  }

  String warnings() {
    return manager.liveness().warnings().toString();
  }

  double count(String counter, String... tags) {
    return meters.get(counter).tags(tags).counter().count();
  }

  double reviews(String outcome) {
    return count("rtb.admission.reviews", "outcome", outcome);
  }

  double gauge(String name) {
    return meters.get(name).gauge().value();
  }

  @Override
  public void close() {
    manager.close();
    cluster.close();
  }
}
