package dev.weir.engine.admission;

import dev.weir.event.InternalErrors;
import org.jspecify.annotations.Nullable;

/**
 * Holds the calls that failed with an internal error, until their permits are released. The error
 * may be an exhausted stack or heap, so adding a call takes one frame and allocates nothing. The
 * scheduler finishes any cleanup that the call's own thread cannot.
 */
public final class PermitCleanupQueue implements Runnable {
  public static final long CLEANUP_INTERVAL_NANOS = 100_000_000L;

  /**
   * The head of a list linked by {@link CallPermits#nextFailedCall}. The last call links to itself.
   */
  private static @Nullable CallPermits head;

  static synchronized void add(CallPermits call) {
    if (call.nextFailedCall == null) {
      call.nextFailedCall = head == null ? call : head;
      head = call;
    }
    try {
      drain();
    } catch (VirtualMachineError e) {
      // The call remains in the list for the scheduler.
    }
  }

  @Override
  public void run() {
    drain();
  }

  private static synchronized void drain() {
    for (CallPermits call; (call = head) != null; ) {
      try {
        call.releaseLeakedPermits();
      } catch (RuntimeException | LinkageError e) {
        InternalErrors.report("releasing a call's permits", e);
      }
      head = call.nextFailedCall == call ? null : call.nextFailedCall;
      call.nextFailedCall = null;
    }
  }
}
