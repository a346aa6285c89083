package dev.weir.adapter.apache;

import java.util.ArrayDeque;
import java.util.Queue;
import java.util.function.Consumer;

/**
 * Defers the client's calls to a response consumer until the response is selected for the
 * application. Events then run in order, one at a time, and never under the lock.
 */
final class DeferredEventQueue {
  private final Queue<Runnable> deferredEvents = new ArrayDeque<>();
  private volatile boolean passThrough;
  private volatile boolean closed;

  /** Returns whether events run immediately, as they do once the deferred events have run. */
  boolean isPassThrough() {
    return passThrough && !closed;
  }

  /**
   * Runs or defers {@code event}. An exception from an event that runs immediately propagates to
   * the client, as it would without Weir.
   */
  void submitEvent(Runnable event) {
    synchronized (this) {
      if (!passThrough) {
        deferredEvents.add(event);
        return;
      }
    }
    if (!closed) {
      event.run();
    }
  }

  void drainAndOpen(Consumer<Exception> onFailure) {
    while (!closed) {
      Runnable next;
      synchronized (this) {
        next = deferredEvents.poll();
        if (next == null) {
          passThrough = true;
          return;
        }
      }
      try {
        next.run();
      } catch (Exception e) {
        onFailure.accept(e);
      }
    }
  }

  /** Prevents all further events from running. */
  void close() {
    closed = true;
  }
}
