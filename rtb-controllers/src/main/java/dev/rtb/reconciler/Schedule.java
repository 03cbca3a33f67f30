package dev.rtb.reconciler;

import com.google.common.collect.Comparators;
import dev.rtb.manager.Component;
import dev.rtb.reconciler.Report.Outcome;
import java.time.Duration;
import java.util.concurrent.TimeUnit;

/** Starts a pass each period, and between passes retries what may have mended itself. */
record Schedule(Passes passes, Fleet fleet, Duration period, Duration delay, Duration firstRetry)
    implements Component.Task {
  private static final Duration LONGEST_RETRY = Duration.ofHours(1);

  @Override
  public void run() throws InterruptedException {
    while (true) {
      long next = System.nanoTime() + period.toNanos();
      TimeUnit.NANOSECONDS.sleep(delay.toNanos());
      retryUntil(next, listedAll());
      TimeUnit.NANOSECONDS.sleep(next - System.nanoTime());
    }
  }

  private void retryUntil(long next, boolean listedAtFirst) throws InterruptedException {
    boolean listed = listedAtFirst;
    Duration pause = firstRetry;
    while ((!listed || !fleet.retryable().isEmpty())
        && pause.toNanos() < next - System.nanoTime()) {
      TimeUnit.NANOSECONDS.sleep(pause.toNanos());
      pause = Comparators.max(firstRetry, Comparators.min(pause.multipliedBy(2), LONGEST_RETRY));
      if (listed) {
        passes.some(fleet.retryable(), Outcome.SKIPPED);
      } else {
        listed = listedAll();
      }
    }
  }

  private boolean listedAll() throws InterruptedException {
    return passes.all().sourceFailure().isEmpty();
  }
}
