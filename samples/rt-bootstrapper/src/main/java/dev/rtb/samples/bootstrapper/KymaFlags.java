package dev.rtb.samples.bootstrapper;

import dev.rtb.samples.support.Logging;
import java.util.Locale;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import picocli.CommandLine.Option;

/** The original's other flags, accepted so that its arguments can be kept. */
final class KymaFlags {
  private static final Logger log = LoggerFactory.getLogger(KymaFlags.class);

  @Option(names = "--enable-http2", hidden = true)
  @Nullable Boolean http2;

  @Option(names = "--metrics-cert-path", hidden = true)
  @Nullable String metricsCertPath;

  @Option(names = "--metrics-cert-name", hidden = true)
  @Nullable String metricsCertName;

  @Option(names = "--metrics-cert-key", hidden = true)
  @Nullable String metricsCertKey;

  @Option(names = "--zap-devel", hidden = true)
  @Nullable Boolean development;

  @Option(names = "--zap-stacktrace-level", hidden = true)
  @Nullable String stackTraceLevel;

  @Option(names = "--zap-time-encoding", hidden = true)
  @Nullable String timeEncoding;

  @Option(names = "--zap-encoder", hidden = true)
  @Nullable String encoder;

  @Option(names = "--zap-log-level", hidden = true)
  @Nullable String level;

  void apply() {
    if (encoder != null) {
      Logging.format(encoder.equalsIgnoreCase("json") ? Logging.Format.JSON : Logging.Format.TEXT);
    }
    if (level != null) {
      Logging.level(
          switch (level.toLowerCase(Locale.ROOT)) {
            case "panic", "error" -> Logging.Verbosity.ERROR;
            case "info" -> Logging.Verbosity.INFO;
            // zap also takes a number, and every one is more verbose than info.
            default -> Logging.Verbosity.DEBUG;
          });
    }
    ignore("--enable-http2", http2);
    ignore("--metrics-cert-path", metricsCertPath);
    ignore("--metrics-cert-name", metricsCertName);
    ignore("--metrics-cert-key", metricsCertKey);
    ignore("--zap-devel", development);
    ignore("--zap-stacktrace-level", stackTraceLevel);
    ignore("--zap-time-encoding", timeEncoding);
  }

  private static void ignore(String flag, @Nullable Object value) {
    if (value != null) {
      log.warn("{} is accepted, but has no effect", flag);
    }
  }
}
