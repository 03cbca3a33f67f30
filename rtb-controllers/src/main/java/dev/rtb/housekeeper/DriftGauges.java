package dev.rtb.housekeeper;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.ImmutableMultiset;
import com.google.common.collect.Maps;
import com.google.common.collect.Multiset;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The drifted Pods by namespace and feature. A series lasts only as long as its drift. */
final class DriftGauges implements AutoCloseable {
  private final MeterRegistry meters;
  private final Map<Tags, Gauge> gauges = new HashMap<>();
  private volatile Multiset<Tags> counts = ImmutableMultiset.of();

  DriftGauges(MeterRegistry meters) {
    this.meters = meters;
  }

  // MultiGauge removes a series to change its value, and a scrape may fall in between.
  synchronized void show(List<DriftReport.Pod> drifted) {
    Multiset<Tags> next = HashMultiset.create();
    for (DriftReport.Pod pod : drifted) {
      for (String feature : pod.missing().keySet()) {
        next.add(Tags.of("namespace", pod.namespace(), "feature", feature));
      }
    }
    counts = next;
    Map<Tags, Gauge> stale = Maps.filterKeys(gauges, tags -> !next.contains(tags));
    stale.values().forEach(meters::remove);
    stale.clear();
    next.elementSet().forEach(tags -> gauges.computeIfAbsent(tags, this::register));
  }

  private Gauge register(Tags tags) {
    return Gauge.builder("rtb.housekeeper.drifted", () -> counts.count(tags))
        .description("Pods that miss a feature")
        .tags(tags)
        .register(meters);
  }

  @Override
  public void close() {
    show(List.of());
  }
}
