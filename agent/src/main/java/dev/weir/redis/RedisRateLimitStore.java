package dev.weir.redis;

import dev.weir.engine.Engine;
import dev.weir.event.AgentLogger;
import dev.weir.event.HealthStatus;
import dev.weir.event.InternalErrors;
import dev.weir.guard.ratelimit.distributed.RateLimitStore;
import dev.weir.guard.ratelimit.distributed.StoreRequest;
import dev.weir.rule.format.RedisSpecFormatter;
import dev.weir.rule.settings.RedisAddress;
import dev.weir.rule.settings.RedisSpec;
import dev.weir.rule.text.TextFormat;
import dev.weir.time.DaemonThreadFactory;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * The {@link RateLimitStore} in Redis. Background threads do all the connecting, so neither startup
 * nor a call does. Its monitor thread reports when Redis becomes unreachable and when it recovers.
 */
public final class RedisRateLimitStore implements RateLimitStore {
  static final DaemonThreadFactory THREAD_FACTORY = new DaemonThreadFactory("redis");

  private static final long TICK_NANOS = 100_000_000L;
  private static final long CONNECTING_TICK_NANOS = 5_000_000L;

  /**
   * Recovery is reported after this long without a failure, so that flapping counts as one outage.
   */
  private static final long RECOVERY_DELAY_NANOS = 1_000_000_000L;

  private final InstanceHeartbeat heartbeat;
  private final Thread monitorThread = THREAD_FACTORY.newThread(this::runMonitorLoop);

  /** Null while the rules do not use Redis. */
  private volatile @Nullable RedisAddress configuredAddress;

  private volatile @Nullable SlotRouter activeRouter;

  /** The address of the last completed connection attempt, successful or not. */
  private volatile @Nullable RedisAddress attemptedAddress;

  private volatile boolean stopped;

  // Used only by the monitor thread.
  private @Nullable SlotRouter newestRouter;
  private @Nullable SlotRouter retiredRouter;
  private boolean isUnreachable;
  private long lastFailureNanos;

  private RedisRateLimitStore(RedisSpec settings) {
    heartbeat = new InstanceHeartbeat(settings);
    configuredAddress = settings.address;
  }

  /** Creates a store for {@code settings} and registers it with {@code engine}. Does not block. */
  public static RedisRateLimitStore startForEngine(Engine engine, RedisSpec settings) {
    RedisRateLimitStore store = new RedisRateLimitStore(settings);
    engine.setRateLimitStore(store);
    store.monitorThread.start();
    return store;
  }

  /**
   * Null {@code settings} disconnect from Redis. Connections are kept unless the address has
   * changed.
   */
  public void configure(@Nullable RedisSpec settings) {
    RedisAddress oldAddress = configuredAddress;
    if (settings == null) {
      configuredAddress = null;
    } else {
      heartbeat.settings = settings;
      if (oldAddress == null
          || !RedisSpecFormatter.format(oldAddress)
              .equals(RedisSpecFormatter.format(settings.address))) {
        configuredAddress = settings.address;
      }
    }
    LockSupport.unpark(monitorThread);
  }

  /**
   * Waits at most {@code timeoutMillis} until connecting to the configured address has succeeded or
   * failed.
   */
  public void awaitConnectionAttempt(long timeoutMillis) {
    long deadlineNanos = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(timeoutMillis);
    while (configuredAddress != null
        && attemptedAddress != configuredAddress
        && deadlineNanos - System.nanoTime() > 0) {
      LockSupport.parkNanos(this, CONNECTING_TICK_NANOS);
    }
  }

  /** Disconnects from Redis permanently. */
  void stop() {
    stopped = true;
    configure(null);
  }

  private void runMonitorLoop() {
    while (!stopped || newestRouter != null || retiredRouter != null) {
      RedisAddress address = configuredAddress;
      try {
        updateRouters(address);
      } catch (RuntimeException | Error e) {
        InternalErrors.report("monitoring Redis", e);
      }
      DaemonThreadFactory.parkNanos(
          address == null || address == attemptedAddress ? TICK_NANOS : CONNECTING_TICK_NANOS);
    }
  }

  private void updateRouters(@Nullable RedisAddress address) {
    // Closed one tick late, since calls may have just read it as the active router.
    if (retiredRouter != null) {
      retiredRouter.close();
      retiredRouter = null;
    }
    if (address != (newestRouter == null ? null : newestRouter.address)) {
      switchAddress(address);
    }
    if (newestRouter != null) {
      checkHealth(newestRouter);
    }
  }

  /**
   * The active router is used until its replacement has attempted to connect, so a password change
   * fails no call.
   */
  private void switchAddress(@Nullable RedisAddress address) {
    if (newestRouter != null && newestRouter != activeRouter) {
      newestRouter.close();
    }
    newestRouter = address == null ? null : new SlotRouter(address, heartbeat);
    if (newestRouter == null) {
      isUnreachable = false;
      HealthStatus.setRedisState(HealthStatus.RedisState.UNUSED);
    } else {
      newestRouter.start();
    }
    if (newestRouter == null || activeRouter == null) {
      activateRouter(newestRouter);
    }
  }

  private void activateRouter(@Nullable SlotRouter nextRouter) {
    if (activeRouter != nextRouter) {
      retiredRouter = activeRouter;
      activeRouter = nextRouter;
    }
  }

  private void checkHealth(SlotRouter router) {
    RedisAddress address = router.address;
    boolean isNewAddress = attemptedAddress != address;
    String failureMessage = router.pollFailure();
    if (failureMessage == null && !router.isUp()) {
      return;
    }
    activateRouter(router);
    if (failureMessage != null) {
      lastFailureNanos = System.nanoTime();
      if (!isUnreachable || isNewAddress) {
        isUnreachable = true;
        HealthStatus.recordRedisLost(
            ("Redis is unreachable (" + failureMessage + "); shared limits follow on-failure = ")
                + TextFormat.formatEnum(heartbeat.settings.failurePolicy));
      }
    } else if (isUnreachable
        && (isNewAddress || System.nanoTime() - lastFailureNanos > RECOVERY_DELAY_NANOS)) {
      isUnreachable = false;
      HealthStatus.recordRedisRecovered(
          "Redis is back at " + address.url + "; limits are shared again");
    } else if (isNewAddress) {
      HealthStatus.setRedisState(HealthStatus.RedisState.UP);
      AgentLogger.info(
          "sharing limits through " + address.url + " in namespace " + address.namespace);
    }
    attemptedAddress = address;
  }

  @Override
  public boolean sendRequest(StoreRequest request) {
    if (!heartbeat.hasSentRequest) {
      heartbeat.hasSentRequest = true;
    }
    SlotRouter router = activeRouter;
    return router != null && router.sendRequest(request);
  }

  @Override
  public void onTimeout(StoreRequest request) {
    SlotRouter router = activeRouter;
    if (router != null) {
      router.onTimeout(request);
    }
  }

  @Override
  public RedisSpec getSettings() {
    return heartbeat.settings;
  }

  @Override
  public int getInstanceCount() {
    return heartbeat.getInstanceCount();
  }

  @Override
  public @Nullable Object getIdentity() {
    SlotRouter router = activeRouter;
    return router == null ? null : router.address;
  }
}
