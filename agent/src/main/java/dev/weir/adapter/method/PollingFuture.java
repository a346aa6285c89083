package dev.weir.adapter.method;

import dev.weir.time.AgentScheduler;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;

/**
 * Polls a plain {@code Future}, which has no completion callback, without blocking a thread. The
 * poll interval is a tenth of the elapsed time, within the bounds below.
 */
final class PollingFuture extends CompletableFuture<@Nullable Object> {
  private static final long MIN_POLL_INTERVAL_NANOS = 1_000_000L;
  private static final long MAX_POLL_INTERVAL_NANOS = 50_000_000L;

  private final Future<?> source;
  private final AgentScheduler scheduler;
  private long waitedNanos;

  private PollingFuture(Future<?> source, AgentScheduler scheduler) {
    this.source = source;
    this.scheduler = scheduler;
  }

  static PollingFuture of(Future<?> source, AgentScheduler scheduler) {
    PollingFuture future = new PollingFuture(source, scheduler);
    future.poll();
    return future;
  }

  private void poll() {
    if (isDone()) {
      return;
    }
    if (isSourceDone()) {
      completeFromSource();
      return;
    }
    long delayNanos =
        Math.max(MIN_POLL_INTERVAL_NANOS, Math.min(MAX_POLL_INTERVAL_NANOS, waitedNanos / 10));
    waitedNanos += delayNanos;
    scheduler.schedule(delayNanos, () -> scheduler.workerExecutor.execute(this::poll));
  }

  private boolean isSourceDone() {
    try {
      return source.isDone();
    } catch (IllegalStateException e) {
      // The future only holds a value, as an EJB's AsyncResult does.
      return true;
    }
  }

  private void completeFromSource() {
    try {
      complete(source.get());
    } catch (ExecutionException e) {
      completeExceptionally(e.getCause() == null ? e : e.getCause());
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      completeExceptionally(e);
    } catch (RuntimeException | Error e) {
      completeExceptionally(e);
    }
  }

  @Override
  public boolean cancel(boolean mayInterruptIfRunning) {
    boolean cancelled = super.cancel(mayInterruptIfRunning);
    source.cancel(mayInterruptIfRunning);
    return cancelled;
  }
}
