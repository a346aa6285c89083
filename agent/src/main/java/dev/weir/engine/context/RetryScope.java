package dev.weir.engine.context;

import org.jspecify.annotations.Nullable;

/**
 * A call that has a {@code retry}, as the calls nested in it see it. It must reference no object of
 * the application, since a {@link RequestContext} may outlive the call.
 */
public abstract class RetryScope {
  private final @Nullable RetryScope outer;

  /** Whether a rule on a nested call has stopped retrying without success. */
  protected volatile boolean areNestedRetriesExhausted;

  protected RetryScope(@Nullable RetryScope outer) {
    this.outer = outer;
  }

  /** Prevents the enclosing calls from retrying this one. */
  public final void suppressOuterRetries() {
    for (RetryScope enclosing = outer; enclosing != null; enclosing = enclosing.outer) {
      enclosing.areNestedRetriesExhausted = true;
    }
  }
}
