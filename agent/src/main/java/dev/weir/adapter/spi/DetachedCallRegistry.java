package dev.weir.adapter.spi;

import dev.weir.engine.admission.DetachedCall;
import dev.weir.time.AgentScheduler;

/**
 * Calls whose lifetime is tied to a library object. Their permits are released if that object is
 * garbage collected.
 */
public final class DetachedCallRegistry extends WeakIdentityMap<DetachedCall> implements Runnable {
  /** The interval between checks for collected objects. */
  public static final long EXPUNGE_INTERVAL_NANOS = 1_000_000_000L;

  public static DetachedCallRegistry create(AgentScheduler scheduler) {
    DetachedCallRegistry registry = new DetachedCallRegistry();
    scheduler.scheduleWithFixedDelay(EXPUNGE_INTERVAL_NANOS, registry);
    return registry;
  }

  private DetachedCallRegistry() {}

  @Override
  public void run() {
    expungeStaleEntries();
  }

  @Override
  protected void onKeyCollected(DetachedCall call) {
    call.abandon();
  }
}
