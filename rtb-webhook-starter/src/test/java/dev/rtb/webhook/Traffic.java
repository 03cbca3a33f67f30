package dev.rtb.webhook;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.rtb.fixtures.TcpProxy;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;

/** Has Pods admitted all the time, and fails on closing if one was refused or left unadapted. */
final class Traffic implements AutoCloseable {
  private final List<String> faults = new CopyOnWriteArrayList<>();
  private final AtomicInteger admitted = new AtomicInteger();
  private final Thread thread;
  private volatile boolean stopped;

  Traffic(Stage stage, TcpProxy balancer) {
    thread =
        new Thread(
            () -> {
              while (!stopped) {
                try {
                  assertThat(Stage.image(stage.tryPod())).startsWith(Stage.MIRRORED);
                  admitted.incrementAndGet();
                  // A connection that was kept would hide a certificate that is not trusted.
                  balancer.cut();
                  Thread.sleep(100);
                } catch (RuntimeException | AssertionError | InterruptedException e) {
                  faults.add(e.toString());
                }
              }
            });
    thread.start();
  }

  @Override
  public void close() {
    int before = admitted.get();
    try {
      Stage.eventually(() -> assertThat(admitted.get() + faults.size()).isGreaterThan(before + 2));
    } finally {
      stopped = true;
      Uninterruptibles.joinUninterruptibly(thread);
    }
    assertThat(faults).isEmpty();
  }
}
