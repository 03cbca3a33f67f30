package dev.rtb.webhook;

import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;

/** Runs at the real rate. Started in the past, it can jump to a renewal that is valid today. */
final class MovableClock extends Clock {
  private volatile Duration offset;

  MovableClock(Duration offset) {
    this.offset = offset;
  }

  synchronized void advance(Duration by) {
    offset = offset.plus(by);
  }

  @Override
  public Instant instant() {
    return Instant.now().plus(offset);
  }

  @Override
  public ZoneId getZone() {
    return ZoneOffset.UTC;
  }

  @Override
  public Clock withZone(ZoneId zone) {
    throw new UnsupportedOperationException();
  }
}
