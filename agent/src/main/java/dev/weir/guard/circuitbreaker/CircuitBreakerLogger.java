package dev.weir.guard.circuitbreaker;

import dev.weir.event.AgentLogger;
import dev.weir.event.Event;
import dev.weir.event.EventPublisher;
import dev.weir.guard.Guard;
import dev.weir.guard.GuardContext;
import dev.weir.guard.GuardType;
import dev.weir.guard.Permit;
import dev.weir.rule.EnforcementMode;
import dev.weir.rule.text.TextFormat;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** Logs the state changes of one rule's breaker, across reloads, and publishes their events. */
final class CircuitBreakerLogger implements CircuitBreaker.Listener, BooleanSupplier {
  /** Applies between two reports, so that per-key breakers cannot flood the log. */
  private static final int MAX_LOG_LINES = 30;

  private final GuardType type;
  private final GuardContext context;
  private final AtomicInteger changeCount = new AtomicInteger();

  /** The number of circuits that had stayed open for over a minute at the last report. */
  private int prolongedOpenCount;

  private CircuitBreakerLogger(GuardType type, GuardContext context) {
    this.type = type;
    this.context = context;
  }

  /** Returns the interface, so that verifying the caller loads neither it nor this class. */
  static CircuitBreaker.Listener createListener(GuardType type, GuardContext context) {
    return new CircuitBreakerLogger(type, context);
  }

  @Override
  public void onStateChange(
      CircuitBreaker.State oldState,
      CircuitBreaker.State newState,
      String description,
      Permit cause) {
    boolean isLogged = changeCount.incrementAndGet() <= MAX_LOG_LINES;
    context.scheduleReport(this);
    if (!isLogged) {
      return;
    }
    String line = formatMessage(description);
    if (oldState == CircuitBreaker.State.CLOSED) {
      publishEvent(Event.Kind.BREAKER_OPENED, line, cause.getTraceId());
    } else if (newState == CircuitBreaker.State.CLOSED) {
      publishEvent(Event.Kind.BREAKER_CLOSED, line, cause.getTraceId());
    } else if (newState == CircuitBreaker.State.OPEN) {
      AgentLogger.warn(line);
    } else {
      AgentLogger.info(line);
    }
  }

  /** Reports unlogged changes and circuits that stay open. Returns whether any is not closed. */
  @Override
  public boolean getAsBoolean() {
    int unloggedCount = changeCount.getAndSet(0) - MAX_LOG_LINES;
    if (unloggedCount > 0) {
      AgentLogger.warn(
          "rule '"
              + context.getRuleName()
              + "' had "
              + TextFormat.formatCount(unloggedCount, "more breaker change"));
    }
    CircuitStateCounts stateCounts = getCurrentStateCounts();
    int previousCount = prolongedOpenCount;
    prolongedOpenCount = stateCounts.prolongedOpenCount;
    if (prolongedOpenCount > previousCount) {
      String subject =
          prolongedOpenCount == 1
              ? "breaker has"
              : "has " + prolongedOpenCount + " breakers that have";
      publishEvent(
          Event.Kind.BREAKER_STAYS_OPEN,
          formatMessage(subject + " stayed open for over a minute"),
          null);
    }
    return stateCounts.openCount + stateCounts.halfOpenCount > 0;
  }

  /** All counts are 0 if a reload has disabled the rule or removed this logger's breaker. */
  private CircuitStateCounts getCurrentStateCounts() {
    for (Guard guard : context.listCurrentGuards(type)) {
      CircuitBreaker breaker = (CircuitBreaker) guard;
      if (breaker.listener.equals(this) && context.getCurrentMode() != EnforcementMode.OFF) {
        return breaker.getStateCounts();
      }
    }
    return new CircuitStateCounts();
  }

  private String formatMessage(String description) {
    boolean isObserved = context.getCurrentMode() == EnforcementMode.OBSERVE;
    return "rule '"
        + context.getRuleName()
        + "' "
        + description
        + (isObserved ? " (observed only)" : "");
  }

  private void publishEvent(Event.Kind kind, String line, @Nullable String traceId) {
    EventPublisher.publish(Event.ofRule(kind, context.getRuleName(), line, traceId));
  }
}
