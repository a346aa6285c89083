package dev.weir.time;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * A thread pool's queue that counts the keep-alive time from a worker's first poll, not from its
 * last task. Even a busy pool's threads therefore terminate, which releases any thread-local set by
 * application code that would pin the application's class loader after it is undeployed.
 */
final class WorkerExpiryQueue extends LinkedBlockingQueue<Runnable> {
  private static final long serialVersionUID = 1L;

  private static final ThreadLocal<@Nullable Long> FIRST_POLL_NANOS = new ThreadLocal<>();

  @Override
  public @Nullable Runnable poll(long keepAlive, TimeUnit unit) throws InterruptedException {
    long now = System.nanoTime();
    Long firstPollNanos = FIRST_POLL_NANOS.get();
    if (firstPollNanos == null) {
      firstPollNanos = now;
      FIRST_POLL_NANOS.set(firstPollNanos);
    }
    return super.poll(unit.toNanos(keepAlive) - (now - firstPollNanos), NANOSECONDS);
  }
}
