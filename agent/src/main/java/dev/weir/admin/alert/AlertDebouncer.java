package dev.weir.admin.alert;

import dev.weir.event.Event;
import dev.weir.event.Severity;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Debounces the events of each topic and rule. The first event is sent immediately, as is one with
 * a higher severity than any before it. Of the others only the last is sent, once the topic has had
 * no event for {@link #DEBOUNCE_NANOS}. There is at most one state for each topic and rule, and it
 * is removed at that point.
 */
final class AlertDebouncer {
  static final long DEBOUNCE_NANOS = 60_000_000_000L;

  private static final class TopicState {
    Severity maxSeverity;
    long lastEventNanos;
    @Nullable Event pendingEvent;
    int suppressedCount;

    TopicState(Severity maxSeverity) {
      this.maxSeverity = maxSeverity;
    }
  }

  private final Map<String, TopicState> statesByTopic = new LinkedHashMap<>();
  private AlertBatch nextBatch = new AlertBatch();

  synchronized void addEvent(Event event, long nowNanos) {
    String topic = event.kind.topic + " " + event.ruleName;
    Severity severity = event.kind.severity;
    TopicState state = statesByTopic.get(topic);
    if (state == null) {
      state = new TopicState(severity);
      statesByTopic.put(topic, state);
      nextBatch.add(event, 0);
    } else {
      state.suppressedCount += state.pendingEvent == null ? 0 : 1;
      state.pendingEvent = event;
      if (severity.compareTo(state.maxSeverity) > 0) {
        state.maxSeverity = severity;
        flushPendingEvent(state);
      }
    }
    state.lastEventNanos = nowNanos;
  }

  private void flushPendingEvent(TopicState state) {
    if (state.pendingEvent != null) {
      nextBatch.add(state.pendingEvent, state.suppressedCount);
    }
    state.pendingEvent = null;
    state.suppressedCount = 0;
  }

  /** Returns the events that are due, or null if there are none. */
  synchronized @Nullable AlertBatch pollBatch(long nowNanos) {
    for (Iterator<TopicState> iterator = statesByTopic.values().iterator(); iterator.hasNext(); ) {
      TopicState state = iterator.next();
      if (nowNanos - state.lastEventNanos >= DEBOUNCE_NANOS) {
        flushPendingEvent(state);
        iterator.remove();
      }
    }
    if (nextBatch.items.isEmpty()) {
      return null;
    }
    AlertBatch dueBatch = nextBatch;
    nextBatch = new AlertBatch();
    return dueBatch;
  }
}
