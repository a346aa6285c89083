package dev.weir.event;

import org.jspecify.annotations.Nullable;

/**
 * An event for operators. Its messages are sent to chat services, so they must contain no secrets.
 */
public final class Event {
  /** The subject of an event. A later event on a topic supersedes the earlier ones. */
  public enum Topic {
    BREAKER,
    REJECTIONS,
    RELOAD,
    REDIS,
    REMOTE
  }

  /** What happened. */
  public enum Kind {
    BREAKER_OPENED(Topic.BREAKER, Severity.WARN),
    BREAKER_STAYS_OPEN(Topic.BREAKER, Severity.ERROR),
    BREAKER_CLOSED(Topic.BREAKER, Severity.INFO),
    REFUSALS_STARTED(Topic.REJECTIONS, Severity.WARN),
    REFUSALS_STOPPED(Topic.REJECTIONS, Severity.INFO),
    RELOAD_REJECTED(Topic.RELOAD, Severity.ERROR),
    RELOAD_APPLIED(Topic.RELOAD, Severity.INFO),
    REDIS_LOST(Topic.REDIS, Severity.WARN),
    REDIS_BACK(Topic.REDIS, Severity.INFO),
    REMOTE_LOST(Topic.REMOTE, Severity.WARN),
    REMOTE_BACK(Topic.REMOTE, Severity.INFO);

    public final Topic topic;
    public final Severity severity;

    Kind(Topic topic, Severity severity) {
      this.topic = topic;
      this.severity = severity;
    }
  }

  public final long timeMillis = System.currentTimeMillis();
  public final Kind kind;

  /** One line. */
  public final String message;

  /** Further lines. */
  public final @Nullable String details;

  public final @Nullable String ruleName;

  /** The trace id of the call that caused the event. */
  public final @Nullable String traceId;

  public Event(Kind kind, String message) {
    this(kind, message, null, null, null);
  }

  private Event(
      Kind kind,
      String message,
      @Nullable String details,
      @Nullable String ruleName,
      @Nullable String traceId) {
    this.kind = kind;
    this.message = AgentLogger.replaceControlCharacters(message);
    this.details = details;
    this.ruleName = ruleName;
    this.traceId = traceId;
  }

  public static Event ofRule(Kind kind, String ruleName, String message, @Nullable String traceId) {
    return new Event(kind, message, null, ruleName, traceId);
  }

  static Event ofDetails(Kind kind, String message, String details) {
    return new Event(kind, message, details, null, null);
  }

  /** Returns the message, followed by the trace id if there is one. */
  public String toLogLine() {
    return traceId == null ? message : message + " (trace " + traceId + ")";
  }
}
