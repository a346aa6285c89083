package dev.weir.engine.execution;

import org.jspecify.annotations.Nullable;

/**
 * The last result of the instrumented method itself. It distinguishes the application's exceptions
 * from internal errors, and is what the application gets after an internal error.
 */
public class InvocationRecord {
  /** The number of completed invocations. Another may be in progress on another thread. */
  public int invocationCount;

  public @Nullable Object value;
  public @Nullable Throwable thrown;
}
