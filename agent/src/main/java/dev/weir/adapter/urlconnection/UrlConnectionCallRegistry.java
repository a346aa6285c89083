package dev.weir.adapter.urlconnection;

import dev.weir.adapter.spi.DetachedCallRegistry;
import dev.weir.adapter.spi.WeakIdentityMap;
import dev.weir.time.AgentScheduler;

/**
 * The connections that have begun a call and have no response yet. An application may connect and
 * never read, so permits are also released when a connection is garbage collected or has been idle
 * too long.
 */
final class UrlConnectionCallRegistry extends WeakIdentityMap<UrlConnectionCall>
    implements Runnable {
  static UrlConnectionCallRegistry createAndScheduleSweep(AgentScheduler scheduler) {
    UrlConnectionCallRegistry registry = new UrlConnectionCallRegistry();
    scheduler.scheduleWithFixedDelay(DetachedCallRegistry.EXPUNGE_INTERVAL_NANOS, registry);
    return registry;
  }

  private UrlConnectionCallRegistry() {}

  @Override
  public void run() {
    expungeStaleEntries();
    for (UrlConnectionCall call : values()) {
      call.releasePermitsIfIdle();
    }
  }

  @Override
  protected void onKeyCollected(UrlConnectionCall call) {
    if (call.tryBeginPhase()) {
      call.releasePermits();
    }
  }
}
