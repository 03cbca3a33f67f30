package dev.rtb.samples.reconciler;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rtb.reconciler.ClusterResolver;
import dev.rtb.reconciler.DesiredSecret;
import dev.rtb.reconciler.SecretReconciler;
import dev.rtb.reconciler.SecretSource;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class ProgressLineTest {
  @Test
  void itCountsOnOneLineAndLeavesThatLineEmpty() throws InterruptedException {
    var source =
        new SecretSource() {
          @Override
          public List<String> ids(Duration timeout) {
            return List.of("a", "bad", "c");
          }

          @Override
          public Optional<DesiredSecret> read(String id, Duration timeout) {
            return Optional.of(
                id.equals("bad") ? DesiredSecret.invalid(id) : DesiredSecret.skip(id));
          }
        };
    ClusterResolver none =
        (runtime, timeout) -> {
          throw new AssertionError("no entry has a Secret");
        };
    var terminal = new StringWriter();

    SecretReconciler.builder(source, none)
        .workers(1)
        .progress(new ProgressLine(new PrintWriter(terminal)))
        .build()
        .runOnce();

    assertThat(terminal.toString().replace("\033[K", "<erase>"))
        .isEqualTo("<erase>1/3 runtimes, 0 failed\r<erase>2/3 runtimes, 1 failed\r<erase>");
  }
}
