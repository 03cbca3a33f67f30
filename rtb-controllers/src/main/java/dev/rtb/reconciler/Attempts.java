package dev.rtb.reconciler;

import java.time.Duration;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;

/** One deadline, and the back-off between the tries that fit into it. */
final class Attempts {
  private static final long FIRST_PAUSE = Duration.ofMillis(100).toNanos();
  private static final long LONGEST_PAUSE = Duration.ofSeconds(5).toNanos();

  private final long deadline;
  private long pause = FIRST_PAUSE;

  Attempts(Duration timeout) {
    deadline = System.nanoTime() + timeout.toNanos();
  }

  Duration remaining() {
    return Duration.ofNanos(Math.max(0, deadline - System.nanoTime()));
  }

  /** Waits and returns true if the failure is worth another try, and there is time for one. */
  boolean retry(Failure failure) throws InterruptedException {
    if (Thread.interrupted()) {
      throw new InterruptedException();
    }
    // Jitter, or workers that failed together would all come back together.
    long wait = ThreadLocalRandom.current().nextLong(pause / 2, pause);
    // A try with no time left would only replace the real reason with a timeout.
    if (!failure.isTransient() || remaining().toNanos() < 2 * wait) {
      return false;
    }
    TimeUnit.NANOSECONDS.sleep(wait);
    pause = Math.min(2 * pause, LONGEST_PAUSE);
    return true;
  }
}
