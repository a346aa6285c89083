package dev.weir.adapter.jdkhttpclient;

import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * A future whose dependent futures propagate cancellation to the exchange, as the client's futures
 * do.
 */
final class CancelPropagatingFuture<T extends @Nullable Object> extends CompletableFuture<T> {
  private final CompletableFuture<?> root;

  CancelPropagatingFuture(@Nullable CompletableFuture<?> root) {
    this.root = root == null ? this : root;
  }

  /** Overrides a method that was added in Java 9. */
  public <U> CompletableFuture<U> newIncompleteFuture() {
    return new CancelPropagatingFuture<>(root);
  }

  @Override
  public boolean cancel(boolean mayInterrupt) {
    boolean cancelled = super.cancel(mayInterrupt);
    if (mayInterrupt && root != this) {
      root.cancel(true);
    }
    return cancelled;
  }
}
