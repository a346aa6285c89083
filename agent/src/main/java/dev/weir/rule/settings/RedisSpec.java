package dev.weir.rule.settings;

/** The top-level {@code redis} settings, with defaults applied. */
public final class RedisSpec {
  /** How calls are decided while Redis is unreachable. */
  public enum FailurePolicy {
    LOCAL,
    ALLOW,
    REJECT
  }

  public static final RedisSpec DEFAULT =
      new RedisSpec(
          new RedisAddress(new RedisUrl("redis://127.0.0.1:6379"), "weir", null, null, null),
          50_000_000L,
          FailurePolicy.LOCAL,
          1);

  public final RedisAddress address;
  public final long timeoutNanos;
  public final FailurePolicy failurePolicy;

  /** The number of instances that a JVM assumes if it has never reached Redis. */
  public final int instanceCount;

  public RedisSpec(
      RedisAddress address, long timeoutNanos, FailurePolicy failurePolicy, int instanceCount) {
    this.address = address;
    this.timeoutNanos = timeoutNanos;
    this.failurePolicy = failurePolicy;
    this.instanceCount = instanceCount;
  }
}
