package dev.rtb.samples.bootstrapper;

import com.google.common.util.concurrent.Futures;
import com.google.common.util.concurrent.Uninterruptibles;
import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.FutureTask;

/** Repeats a step on a thread of its own. Closing lets the step end, and throws if one failed. */
final class Loop implements AutoCloseable {
  private final CountDownLatch closed = new CountDownLatch(1);
  private final FutureTask<?> task;

  Loop(String name, Duration pause, Runnable step) {
    Runnable repeat =
        () -> {
          do {
            step.run();
          } while (!Uninterruptibles.awaitUninterruptibly(closed, pause));
        };
    task = new FutureTask<>(repeat, null);
    var thread = new Thread(task, name);
    thread.setDaemon(true);
    thread.start();
  }

  @Override
  public void close() {
    closed.countDown();
    Futures.getUnchecked(task);
  }
}
