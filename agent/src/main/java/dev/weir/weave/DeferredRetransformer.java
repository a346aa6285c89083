package dev.weir.weave;

import dev.weir.time.DaemonThreadFactory;
import java.util.HashSet;
import java.util.Set;

/**
 * Retransforms classes whose loader hid one of their supertypes, as module systems do with packages
 * that are not imported. Once such a class is defined, the JVM knows its supertypes and it can be
 * woven. There is no callback for that event, so a thread polls while any class is pending.
 */
final class DeferredRetransformer implements Runnable {
  private static final long INITIAL_DELAY_NANOS = 50_000_000;

  /**
   * The delay doubles until another class is added. Above this value, the pending classes are
   * assumed to have failed to load.
   */
  private static final long MAX_DELAY_NANOS = 5_000_000_000L;

  private final Weaver weaver;
  private final Set<String> pendingClassNames = new HashSet<>();

  /** 0 while no thread polls. */
  private long nextDelayNanos;

  DeferredRetransformer(Weaver weaver) {
    this.weaver = weaver;
  }

  synchronized void add(String className) {
    if (nextDelayNanos == 0) {
      new DaemonThreadFactory("weaver").newThread(this).start();
    }
    pendingClassNames.add(className);
    nextDelayNanos = INITIAL_DELAY_NANOS;
  }

  @Override
  public void run() {
    for (long delayNanos = advanceDelay(); delayNanos > 0; delayNanos = advanceDelay()) {
      DaemonThreadFactory.parkNanos(delayNanos);
      Set<String> batch;
      synchronized (this) {
        batch = new HashSet<>(pendingClassNames);
        pendingClassNames.clear();
      }
      batch.removeAll(weaver.retransformMatching(batch));
      synchronized (this) {
        pendingClassNames.addAll(batch);
      }
    }
  }

  private synchronized long advanceDelay() {
    if (pendingClassNames.isEmpty() || nextDelayNanos > MAX_DELAY_NANOS) {
      pendingClassNames.clear();
      nextDelayNanos = 0;
    }
    long delayNanos = nextDelayNanos;
    nextDelayNanos *= 2;
    return delayNanos;
  }
}
