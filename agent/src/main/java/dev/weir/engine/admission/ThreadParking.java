package dev.weir.engine.admission;

import dev.weir.guard.PendingAcquire;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** Parks the thread of a blocking call, which the app may interrupt or cancel meanwhile. */
public final class ThreadParking {
  /** A client's own cancellation does not unpark this thread, so it must be polled. */
  private static final long CANCEL_POLL_INTERVAL_NANOS = 20_000_000L;

  private static final ThreadParking PARK_BLOCKER = new ThreadParking();

  private ThreadParking() {}

  static boolean isInterruptedOrCancelled(@Nullable Cancellable operation) {
    return Thread.currentThread().isInterrupted() || (operation != null && operation.isCancelled());
  }

  /** Parks for at most {@code nanos}. */
  static void parkAtMost(long nanos, @Nullable Cancellable operation) {
    LockSupport.parkNanos(
        PARK_BLOCKER,
        operation != null && operation.isCancellable()
            ? Math.min(nanos, CANCEL_POLL_INTERVAL_NANOS)
            : nanos);
  }

  /**
   * Parks until a shared limit has decided. The wait is short, so an interrupt does not end it and
   * stays set.
   */
  static void parkUntilDecided(PendingAcquire pendingAcquire) {
    Thread thread = Thread.currentThread();
    Runnable wakeUpCallback = () -> LockSupport.unpark(thread);
    boolean interrupted = false;
    for (long delayNanos; (delayNanos = pendingAcquire.poll(wakeUpCallback)) > 0; ) {
      interrupted |= Thread.interrupted();
      LockSupport.parkNanos(PARK_BLOCKER, delayNanos);
    }
    if (interrupted) {
      thread.interrupt();
    }
  }

  /**
   * Parks for {@code nanos}. Returns false if the call was interrupted or cancelled; an interrupt
   * stays set.
   */
  public static boolean parkFor(long nanos, @Nullable Cancellable operation) {
    long endNanos = System.nanoTime() + nanos;
    for (long remainingNanos = nanos;
        remainingNanos > 0 && !isInterruptedOrCancelled(operation);
        remainingNanos = endNanos - System.nanoTime()) {
      parkAtMost(remainingNanos, operation);
    }
    return !isInterruptedOrCancelled(operation);
  }
}
