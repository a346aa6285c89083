package dev.weir.engine.context;

import org.jspecify.annotations.Nullable;

/**
 * Interrupts this thread when an attempt times out, and clears that interrupt on {@link #close}.
 *
 * <p>An interrupt closes a channel or a virtual thread's socket for every user of it. So code that
 * may use one masks the interrupt: the flag is cleared on entry, nothing is delivered inside, and a
 * pending interrupt is delivered on exit. The scopes of one thread form a stack, and a mask covers
 * those that are open when it is set.
 */
public final class TimeoutInterruptScope implements AutoCloseable {
  private static final ThreadLocal<@Nullable TimeoutInterruptScope> INNERMOST = new ThreadLocal<>();

  private final Thread thread = Thread.currentThread();
  private final @Nullable TimeoutInterruptScope outer = INNERMOST.get();

  // These are guarded by this object's monitor.
  private boolean isOpen = true;
  private boolean isPending;
  private boolean wasDelivered;
  private boolean wasConsumptionReported;
  private int maskCount;

  /** Not a count: the JDK may call a channel's {@code end} without its {@code begin}. */
  private boolean isInChannelOperation;

  private TimeoutInterruptScope() {}

  /** Returns null if {@code attempt} has no timeout. */
  public static @Nullable TimeoutInterruptScope open(TimedAttempt attempt) {
    if (attempt.getTimeoutNanos() == 0) {
      return null;
    }
    TimeoutInterruptScope newScope = new TimeoutInterruptScope();
    attempt.setAbortAction(newScope::requestInterrupt);
    INNERMOST.set(newScope);
    return newScope;
  }

  /** Masks this thread's scopes. Returns the one to {@link #unmask}, or null for none. */
  public static @Nullable TimeoutInterruptScope mask() {
    TimeoutInterruptScope innermost = INNERMOST.get();
    for (TimeoutInterruptScope scope = innermost; scope != null; scope = scope.outer) {
      scope.addToMaskCount(1);
    }
    return innermost;
  }

  /** Returns whether a timeout has interrupted this thread, even if the flag is clear again. */
  public static boolean hasInterruptedThisThread() {
    for (TimeoutInterruptScope scope = INNERMOST.get(); scope != null; scope = scope.outer) {
      synchronized (scope) {
        if (scope.wasDelivered) {
          return true;
        }
      }
    }
    return false;
  }

  /** Undoes the {@link #mask} that returned this. */
  public void unmask() {
    for (TimeoutInterruptScope scope = this; scope != null; scope = scope.outer) {
      scope.addToMaskCount(-1);
    }
  }

  /** Masks or unmasks this thread's scopes for a blocking operation on a channel. */
  public static void setInChannelOperation(boolean isInside) {
    for (TimeoutInterruptScope scope = INNERMOST.get(); scope != null; scope = scope.outer) {
      scope.updateMask(0, isInside);
    }
  }

  private void addToMaskCount(int delta) {
    updateMask(delta, isInChannelOperation);
  }

  /** Only the scope's own thread calls this. */
  private synchronized void updateMask(int delta, boolean isInChannel) {
    boolean wasMasked = isMasked();
    maskCount += delta;
    isInChannelOperation = isInChannel;
    if (isMasked() && !wasMasked && wasDelivered) {
      reportIfConsumed();
      // The flag is still set, or the application has set it again after catching the exception.
      isPending |= Thread.interrupted();
    }
    deliverIfPending();
  }

  /** Tells the thread's transactions if a timeout's interrupt has ended a sleep or a wait. */
  static void reportConsumedInterrupts() {
    for (TimeoutInterruptScope scope = INNERMOST.get(); scope != null; scope = scope.outer) {
      scope.reportIfConsumed();
    }
  }

  private synchronized void reportIfConsumed() {
    if (wasDelivered && !isPending && !wasConsumptionReported && !thread.isInterrupted()) {
      wasConsumptionReported = true;
      ThreadContext.current().recordMethodAbortedByTimeout();
    }
  }

  private boolean isMasked() {
    return maskCount > 0 || isInChannelOperation;
  }

  private synchronized void requestInterrupt() {
    isPending = true;
    deliverIfPending();
  }

  private void deliverIfPending() {
    // A flag that is already set belongs to the application or to another scope.
    if (isOpen && isPending && !isMasked() && !thread.isInterrupted()) {
      isPending = false;
      wasDelivered = true;
      thread.interrupt();
    }
  }

  @Override
  public void close() {
    synchronized (this) {
      isOpen = false;
      if (wasDelivered) {
        Thread.interrupted();
      }
    }
    INNERMOST.set(outer);
    for (TimeoutInterruptScope scope = outer; scope != null; scope = scope.outer) {
      scope.addToMaskCount(0);
    }
  }
}
