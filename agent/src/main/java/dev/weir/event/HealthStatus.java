package dev.weir.event;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;

/**
 * The status of reloads and Redis, for the metrics and the status page. Each change also publishes
 * an event.
 */
public final class HealthStatus {
  /** A source of rules. Valid rules from one source do not clear the other's rejection. */
  public enum Source {
    FILE,
    REMOTE
  }

  /** Whether Redis is in use and reachable. */
  public enum RedisState {
    UNUSED,
    UP,
    DOWN
  }

  private static final AtomicLong APPLIED_COUNT = new AtomicLong();
  private static final AtomicLong REJECTED_COUNT = new AtomicLong();
  private static final Map<Source, Event> UNRESOLVED_REJECTIONS = new ConcurrentHashMap<>();
  private static volatile RedisState redisState = RedisState.UNUSED;

  private HealthStatus() {}

  public static void recordReloadApplied(Source source, String message) {
    APPLIED_COUNT.incrementAndGet();
    clearRejection(source);
    EventPublisher.publish(new Event(Event.Kind.RELOAD_APPLIED, message));
  }

  public static void recordReloadRejected(Source source, String message, String validationErrors) {
    Event event = Event.ofDetails(Event.Kind.RELOAD_REJECTED, message, validationErrors);
    REJECTED_COUNT.incrementAndGet();
    UNRESOLVED_REJECTIONS.put(source, event);
    EventPublisher.publish(event);
  }

  /** For a {@code source} that is no longer read, or that has reverted to the active rules. */
  public static void clearRejection(Source source) {
    UNRESOLVED_REJECTIONS.remove(source);
  }

  public static void recordRedisLost(String message) {
    redisState = RedisState.DOWN;
    EventPublisher.publish(new Event(Event.Kind.REDIS_LOST, message));
  }

  public static void recordRedisRecovered(String message) {
    redisState = RedisState.UP;
    EventPublisher.publish(new Event(Event.Kind.REDIS_BACK, message));
  }

  /** Sets the state without an event, when Redis is first reached or is no longer used. */
  public static void setRedisState(RedisState state) {
    redisState = state;
  }

  public static RedisState getRedisState() {
    return redisState;
  }

  public static long getAppliedReloadCount() {
    return APPLIED_COUNT.get();
  }

  public static long getRejectedReloadCount() {
    return REJECTED_COUNT.get();
  }

  /** Returns each source's last rejected reload, unless it has since been fixed. */
  public static List<Event> getUnresolvedRejections() {
    return new ArrayList<>(UNRESOLVED_REJECTIONS.values());
  }
}
