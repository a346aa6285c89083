package dev.weir.testing;

import dev.weir.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.atomic.AtomicLong;

/** A clock that advances only through {@link #advance}. It starts at midnight UTC. */
public final class ManualClock implements Clock {
  public static final long MILLI = 1_000_000L;
  public static final long SECOND = 1000 * MILLI;
  public static final long MINUTE = 60 * SECOND;
  public static final long DAY = Duration.ofDays(1).toNanos();

  private final AtomicLong nanos =
      new AtomicLong(Instant.parse("2027-01-01T00:00:00Z").getEpochSecond() * SECOND);
  private volatile long utcOffsetNanos;

  public void advance(long deltaNanos) {
    nanos.addAndGet(deltaNanos);
  }

  /** Simulates an operator changing the system clock. */
  public void setUtcOffset(long offsetNanos) {
    utcOffsetNanos = offsetNanos;
  }

  @Override
  public long getNanos() {
    return nanos.get();
  }

  @Override
  public long getCoarseNanos() {
    return getNanos();
  }

  @Override
  public long getUtcOffsetNanos() {
    return utcOffsetNanos;
  }
}
