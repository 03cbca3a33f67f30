package dev.rtb.samples.reconciler;

import dev.rtb.reconciler.SecretCipher;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;

/**
 * What the environment says.
 *
 * @param cipher present exactly when there is work to do
 */
record Settings(
    BrokerDatabase database,
    Optional<SecretCipher> cipher,
    boolean dryRun,
    Duration interval,
    Duration delay,
    int workers,
    Duration timeout,
    int metricsPort) {

  static Settings read(Map<String, String> environment, boolean once) {
    var variables = new Variables(environment);
    boolean works = variables.flag("JOB_ENABLED", false) || once;
    var settings =
        new Settings(
            new BrokerDatabase(variables),
            cipher(variables, works).filter(unused -> works),
            variables.flag("DRY_RUN", true),
            Duration.ofMinutes(variables.number("JOB_INTERVAL", 1440, 1, 1_000_000)),
            variables.duration("JOB_RECONCILIATION_DELAY", "1s"),
            variables.number("JOB_WORKERS", 16, 1, 1000),
            variables.duration("JOB_TIMEOUT", "30s"),
            variables.number("METRICS_PORT", 8081, 0, 65535));
    if (settings.timeout().isZero()) {
      variables.problem("JOB_TIMEOUT", "must be more than 0");
    }
    variables.check();
    return settings;
  }

  private static Optional<SecretCipher> cipher(Variables variables, boolean required) {
    String name = "DATABASE_SECRET_KEY";
    String key = variables.secret(name);
    try {
      if (!key.isEmpty()) {
        return Optional.of(SecretCipher.of(key).readingCfb());
      }
      if (required) {
        variables.problem(name, "not set; give it the broker's encryption key");
      }
    } catch (IllegalArgumentException e) {
      String hint = key.equals(key.strip()) ? "" : "; it begins or ends with a space or a newline";
      variables.problem(name, e.getMessage() + hint);
    }
    return Optional.empty();
  }
}
