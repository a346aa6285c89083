package dev.weir.rule.settings;

import org.jspecify.annotations.Nullable;

/** The top-level {@code log} settings, with defaults applied. */
public final class LogSpec {
  /** The minimum severity that is logged. */
  public enum Level {
    INFO,
    WARN,
    ERROR
  }

  public static final LogSpec DEFAULT = new LogSpec(Level.INFO, null);

  public final Level level;

  /** Null selects standard error. */
  public final @Nullable String file;

  public LogSpec(Level level, @Nullable String file) {
    this.level = level;
    this.file = file;
  }
}
