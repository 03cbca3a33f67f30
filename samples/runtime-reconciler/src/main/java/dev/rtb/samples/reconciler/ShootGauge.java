package dev.rtb.samples.reconciler;

import dev.rtb.reconciler.Report;
import dev.rtb.reconciler.SecretReconciler;
import io.prometheus.metrics.core.metrics.GaugeWithCallback;
import io.prometheus.metrics.model.registry.PrometheusRegistry;
import java.util.HashMap;
import java.util.Map;

/**
 * The original's gauge. It is computed at each scrape: a runtime that is gone has no series, and a
 * large fleet holds no meters in memory.
 */
final class ShootGauge {
  private ShootGauge() {}

  static void register(PrometheusRegistry registry, SecretReconciler reconciler) {
    GaugeWithCallback.builder()
        .name("runtime_reconciler_reconciled_secrets")
        .help("Whether a shoot's Secret was reconciled or skipped.")
        .labelNames("shoot", "state")
        .callback(
            series ->
                skippedByShoot(reconciler.latest())
                    .forEach(
                        (shoot, skipped) -> {
                          series.call(skipped ? 0 : 1, shoot, "reconciled");
                          series.call(skipped ? 1 : 0, shoot, "skipped");
                        }))
        .register(registry);
  }

  /** A map, as two series with equal labels would fail the whole scrape. */
  private static Map<String, Boolean> skippedByShoot(Report report) {
    var skipped = new HashMap<String, Boolean>();
    for (Report.Entry entry : report.entries()) {
      String shoot = entry.details().get(BtpManagerSecrets.SHOOT);
      if (shoot != null && entry.outcome() != Report.Outcome.FAILED) {
        skipped.merge(shoot, entry.outcome() == Report.Outcome.SKIPPED, Boolean::logicalOr);
      }
    }
    return skipped;
  }
}
