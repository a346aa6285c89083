package dev.weir.guard;

import org.jspecify.annotations.Nullable;

/** A time series that a guard exports for its rule. Instances are constants. */
public final class Gauge {
  public final String name;
  public final String help;

  /** The value of the {@code state} label, or null for no such label. */
  public final @Nullable String state;

  public Gauge(String name, String help, @Nullable String state) {
    this.name = name;
    this.help = help;
    this.state = state;
  }
}
