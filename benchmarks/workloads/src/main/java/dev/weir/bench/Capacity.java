package dev.weir.bench;

import java.time.Duration;

/** The calls per second and concurrent calls that an implementation's guards allow. */
final class Capacity {
  static final Capacity UNLIMITED = new Capacity(1_000_000_000, 1000);
  static final Duration PERIOD = Duration.ofSeconds(1);

  private final int rate;
  private final int maxConcurrency;

  Capacity(int rate, int maxConcurrency) {
    this.rate = rate;
    this.maxConcurrency = maxConcurrency;
  }

  int getRate() {
    return rate;
  }

  int getMaxConcurrency() {
    return maxConcurrency;
  }
}
