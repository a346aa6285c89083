package dev.weir.adapter.method;

import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** The future that the application receives instead of the method's original future. */
final class MethodFuture extends CompletableFuture<@Nullable Object> {
  /** Whether the application has called {@code cancel(true)}. */
  volatile boolean mayInterrupt;

  @Override
  public boolean cancel(boolean mayInterruptIfRunning) {
    mayInterrupt |= mayInterruptIfRunning;
    return super.cancel(mayInterruptIfRunning);
  }
}
