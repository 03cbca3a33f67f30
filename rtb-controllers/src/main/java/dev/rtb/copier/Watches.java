package dev.rtb.copier;

import dev.rtb.cluster.Cluster;
import dev.rtb.controllers.internal.Cached;
import dev.rtb.controllers.internal.Kind;
import dev.rtb.manager.Component;
import dev.rtb.manager.Component.Informer;
import io.kubernetes.client.openapi.models.V1Namespace;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;

/** The caches of one copier: namespaces, its sources by name, and its copies by label. */
final class Watches {
  final Informer<V1Namespace> namespaces;
  final Map<Item, Informer<Cached>> sources = new HashMap<>();
  final Map<Kind, Informer<Cached>> copies = new EnumMap<>(Kind.class);
  private final List<Informer<?>> all = new ArrayList<>();
  private final Plan plan;

  Watches(Plan plan, Component.Context context) {
    this.plan = plan;
    Cluster cluster = context.cluster();
    namespaces = context.informer(cluster.api(V1Namespace.class));
    for (Item item : plan.items()) {
      var api = item.kind().cached(cluster);
      sources.put(
          item,
          context.informer(api.in(plan.sourceNamespace()).fields("metadata.name=" + item.name())));
      copies.computeIfAbsent(
          item.kind(), kind -> context.informer(api.labels(Plan.OWNER_LABEL + "=" + plan.name())));
    }
    all.add(namespaces);
    all.addAll(sources.values());
    all.addAll(copies.values());
  }

  boolean haveSynced() {
    return all.stream().allMatch(Informer::hasSynced);
  }

  void awaitSync() throws InterruptedException {
    while (!haveSynced()) {
      for (Informer<?> informer : all) {
        informer.awaitSync(Duration.ofMinutes(1));
      }
    }
  }

  Sources sources() {
    return Sources.read(
        plan,
        item ->
            Objects.requireNonNull(sources.get(item))
                .get(plan.sourceNamespace(), item.name())
                .map(Cached::stored));
  }

  Optional<Cached> ownCopy(Item item, String namespace) {
    return Objects.requireNonNull(copies.get(item.kind()))
        .get(namespace, item.copyName())
        .filter(copy -> plan.owns(copy.stored()));
  }
}
