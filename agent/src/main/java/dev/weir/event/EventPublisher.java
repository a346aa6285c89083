package dev.weir.event;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Logs each event, retains the recent ones and forwards them to the alert listener. Reloads and
 * Redis changes are reported through {@link HealthStatus}, which also maintains their gauges.
 */
public final class EventPublisher {
  private static final int MAX_RECENT_EVENTS = 200;
  private static final Deque<Event> RECENT_EVENTS = new ArrayDeque<>();
  private static volatile @Nullable Consumer<Event> listener;

  private EventPublisher() {}

  /** Retains the event before logging it, so that a logged event is already on the status page. */
  public static void publish(Event event) {
    synchronized (RECENT_EVENTS) {
      if (RECENT_EVENTS.size() == MAX_RECENT_EVENTS) {
        RECENT_EVENTS.removeLast();
      }
      RECENT_EVENTS.addFirst(event);
    }
    Consumer<Event> currentListener = listener;
    if (currentListener != null) {
      currentListener.accept(event);
    }
    AgentLogger.writeEntry(event.kind.severity, event.toLogLine(), event.details);
  }

  /** Returns the retained events, newest first. */
  public static List<Event> getRecentEvents() {
    synchronized (RECENT_EVENTS) {
      return new ArrayList<>(RECENT_EVENTS);
    }
  }

  /**
   * The listener runs on the publishing thread, which may be the application's, so it must not
   * block.
   */
  public static void setListener(@Nullable Consumer<Event> newListener) {
    listener = newListener;
  }
}
