package dev.rtb.manager;

import dev.rtb.cluster.Api;
import dev.rtb.cluster.Cluster;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import java.time.Clock;
import java.time.Duration;
import java.util.Deque;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.function.DoubleSupplier;

/** What the components of one Manager share. */
final class Services {
  private record GaugeKey(String name, Tags tags) {}

  final Cluster cluster;
  final MeterRegistry meters;
  final Clock clock;
  final Duration watchTimeout;
  final Leadership leadership;
  final Checks readiness = new Checks();
  final Checks liveness = new Checks();
  final Checks warnings = new Checks();
  final Shared<Component, Component.Handle> components = new Shared<>(IdentityHashMap::new);

  /** client-java's informer factory is keyed by class, and never starts a second one of a kind. */
  final Shared<Api<?>, RunningInformer<?>> informers = new Shared<>(HashMap::new);

  private final Shared<GaugeKey, SharedGauge> gauges = new Shared<>(HashMap::new);

  Services(
      Cluster cluster, MeterRegistry meters, Clock clock, Duration watchTimeout, boolean elected) {
    this.cluster = cluster;
    this.meters = meters;
    this.clock = clock;
    this.watchTimeout = watchTimeout;
    this.leadership = new Leadership(elected);
  }

  /** Micrometer ignores a second gauge of one name; here the newest supplier answers. */
  Component.Handle gauge(String name, DoubleSupplier value, String... tags) {
    var key = new GaugeKey(name, Tags.of(tags));
    Shared.Use<SharedGauge> use = gauges.use(key, () -> new SharedGauge(key));
    use.value().suppliers.push(value);
    return () -> {
      use.value().suppliers.remove(value);
      use.release().close();
    };
  }

  private final class SharedGauge implements Component.Handle {
    private final Deque<DoubleSupplier> suppliers = new ConcurrentLinkedDeque<>();
    private final Gauge gauge;

    SharedGauge(GaugeKey key) {
      gauge = Gauge.builder(key.name(), this::read).tags(key.tags()).register(meters);
    }

    private double read() {
      DoubleSupplier newest = suppliers.peek();
      return newest == null ? Double.NaN : newest.getAsDouble();
    }

    @Override
    public void close() {
      meters.remove(gauge);
    }
  }
}
