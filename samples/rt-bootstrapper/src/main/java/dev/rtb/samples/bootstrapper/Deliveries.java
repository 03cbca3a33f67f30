package dev.rtb.samples.bootstrapper;

import dev.rtb.api.Settings;
import dev.rtb.copier.Copier;
import dev.rtb.copier.Delivery;
import dev.rtb.manager.Component;
import dev.rtb.pipeline.Config;
import dev.rtb.pipeline.Pipeline;
import dev.rtb.samples.bootstrapper.kyma.KymaSettings;
import dev.rtb.webhook.AdmissionCallback;
import io.kubernetes.client.openapi.models.V1Namespace;
import io.kubernetes.client.openapi.models.V1ObjectMeta;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Puts what an adapted Pod refers to into its namespace: the pull Secret, and a trust bundle's
 * ConfigMap. It runs a copier for each that the config asks for, and follows reloads.
 */
final class Deliveries implements Component, AdmissionCallback {
  private static final String PULL_SECRET = "add-img-pull-secret";
  private static final String TRUST_BUNDLE = "add-cluster-trust-bundle";
  private static final Duration LONGEST_WAIT = Duration.ofSeconds(4);

  /** What one copier is made from; a reload that changes it replaces the copier. */
  private record Order(
      String feature, String namespace, String name, String key, boolean toAll, Duration sweep) {}

  private record Running(Order order, Copier copier, Handle handle) {}

  private final PipelineFlags.Loaded loaded;
  private final Pipeline pipeline;
  private final DeliveryFlags flags;
  private final String home;
  private final Map<String, Running> running = new ConcurrentHashMap<>();
  private volatile @Nullable Context context;
  private volatile @Nullable Config followed;
  private Optional<KymaSettings> followedKyma;

  Deliveries(PipelineFlags.Loaded loaded, DeliveryFlags flags, String home) {
    this.loaded = loaded;
    this.pipeline = loaded.pipeline();
    this.flags = flags;
    this.home = home;
    this.followedKyma = loaded.kyma();
    // Checks the flags now, although only a later config may need them.
    copier(
        new Order(
            PULL_SECRET, flags.sourceNamespace, "any", "", flags.toAll(false), flags.syncInterval));
  }

  @Override
  public String name() {
    return "deliveries";
  }

  @Override
  public void start(Context own) {
    context = own;
    follow();
    own.every("follow-config", Duration.ofSeconds(1), this::follow);
  }

  @Override
  public void beforeAnswer(Admission admission) {
    if (admission.dryRun()) {
      return;
    }
    if (admission.config() != followed) {
      follow();
    }
    running.forEach(
        (feature, current) -> {
          if (admission.features().contains(feature)) {
            // Half of what is left, so that the other copy and the answer still have time.
            Duration half = admission.remaining().dividedBy(2);
            Duration wait = half.compareTo(LONGEST_WAIT) < 0 ? half : LONGEST_WAIT;
            Delivery delivery = current.copier().ensure(admission.namespace(), wait);
            if (!delivery.isPresent()) {
              admission.warn(feature + ": " + consequence(feature, delivery) + delivery.reason());
            }
          }
        });
  }

  private static String consequence(String feature, Delivery delivery) {
    if (delivery.state() == Delivery.State.CONFLICT) {
      return "the Pod uses what its namespace already has: ";
    }
    // The namespace may still have one, such as a copy that could not be adopted.
    return feature.equals(PULL_SECRET)
        ? "the pull Secret could not be copied or updated here, so pulls may fail: "
        : "the CA bundle could not be copied or updated here, so the Pod may wait for it: ";
  }

  private synchronized void follow() {
    // Kyma's settings can change without the config, and otherwise change just before it. A new
    // namespace with the old name would hand out the wrong Secret, so that reload is waited for.
    Optional<KymaSettings> kyma;
    Config config;
    do {
      kyma = loaded.kyma();
      if (!kyma.equals(followedKyma)) {
        pipeline.reload();
      }
      config = pipeline.config();
    } while (!kyma.equals(loaded.kyma()));
    if (config == followed && kyma.equals(followedKyma)) {
      return;
    }
    Map<String, Order> orders = orders(config, kyma);
    for (String feature : List.of(PULL_SECRET, TRUST_BUNDLE)) {
      Order order = orders.get(feature);
      Running current = running.get(feature);
      if (current != null && current.order().equals(order)) {
        // Other namespaces may opt in now.
        current.copier().resync();
        continue;
      }
      if (current != null) {
        current.handle().close();
      }
      if (order == null) {
        running.remove(feature);
      } else {
        Copier copier = copier(order);
        running.put(
            feature, new Running(order, copier, Objects.requireNonNull(context).add(copier)));
      }
    }
    followed = config;
    followedKyma = kyma;
  }

  private Map<String, Order> orders(Config config, Optional<KymaSettings> kyma) {
    boolean toAll = flags.toAll(kyma.isPresent());
    Duration sweep = kyma.flatMap(KymaSettings::secretSyncInterval).orElse(flags.syncInterval);
    String from =
        kyma.flatMap(KymaSettings::imagePullSecretNamespace).orElse(flags.sourceNamespace);
    Map<String, Order> orders = new HashMap<>();
    Settings secret = config.settings(PULL_SECRET).orElse(null);
    if (secret != null) {
      orders.put(
          PULL_SECRET, new Order(PULL_SECRET, from, secret.string("name"), "", toAll, sweep));
    }
    Settings bundle = config.settings(TRUST_BUNDLE).orElse(null);
    if (bundle != null && bundle.has("configMap")) {
      String name = bundle.string("configMap");
      orders.put(
          TRUST_BUNDLE, new Order(TRUST_BUNDLE, home, name, bundle.string("key"), toAll, sweep));
    }
    return orders;
  }

  private Copier copier(Order order) {
    Copier.Builder copier =
        order.feature().equals(PULL_SECRET)
            ? Copier.builder("pull-secret")
                .secret(order.name())
                .onlyLabelled(flags.selector)
                .adoptManagedBy("rt-bootstrapper")
            // The selector guards a credential. A Pod denied its CAs would never start.
            : Copier.builder("trust-bundle")
                .configMap(order.name(), copy -> copy.keys(order.key()).require(order.key()));
    if (order.toAll()) {
      copier.toNamespaces("*");
    } else {
      copier.onDemand().toNamespacesMatching(namespace -> optsIn(order.feature(), namespace));
    }
    // Running Pods still need their copies when the source goes, or the config names another.
    return copier.fromNamespace(order.namespace()).keepCopies(true).sweep(order.sweep()).build();
  }

  private boolean optsIn(String feature, V1Namespace namespace) {
    V1ObjectMeta metadata = Objects.requireNonNull(namespace.getMetadata());
    String name = Objects.requireNonNull(metadata.getName());
    Map<String, String> labels = Objects.requireNonNullElse(metadata.getLabels(), Map.of());
    Map<String, String> annotations =
        Objects.requireNonNullElse(metadata.getAnnotations(), Map.of());
    return !pipeline.scope().excludes(name, labels)
        && pipeline.config().optsIn(feature, name, annotations);
  }
}
