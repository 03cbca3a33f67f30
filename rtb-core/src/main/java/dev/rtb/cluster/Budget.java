package dev.rtb.cluster;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** The time that one call may take, and the {@code nanoTime} by which all calls must be done. */
record Budget(Duration perCall, @Nullable Long deadline) {
  static final Budget STANDARD = new Budget(Duration.ofSeconds(30), null);

  /** Long enough to mean "no limit", and short enough not to overflow in nanoseconds. */
  private static final Duration LONGEST = Duration.ofDays(3650);

  Budget withTimeout(Duration timeout) {
    return new Budget(bounded(timeout), deadline);
  }

  Budget withDeadline(Duration fromNow) {
    return new Budget(perCall, endIn(bounded(fromNow)));
  }

  /** Returns the {@code nanoTime} at which a call that starts now must end. */
  long callEnd() {
    return endIn(perCall);
  }

  private long endIn(Duration duration) {
    long end = System.nanoTime() + duration.toNanos();
    return deadline != null && deadline - end < 0 ? deadline : end;
  }

  private static Duration bounded(Duration duration) {
    return duration.compareTo(LONGEST) > 0 ? LONGEST : duration;
  }
}
