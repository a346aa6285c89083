package dev.weir.adapter.okhttp;

import dev.weir.adapter.spi.http.RequestSendState;
import dev.weir.engine.execution.Attempt;
import dev.weir.time.AgentScheduler;
import org.jspecify.annotations.Nullable;

/**
 * The state of one attempt inside OkHttp's built-in interceptors, all of which run on one thread.
 */
public final class OkHttpAttemptState extends RequestSendState implements AutoCloseable {
  private static final long ABORT_REPEAT_INTERVAL_NANOS = 20_000_000L;
  private static final ThreadLocal<@Nullable OkHttpAttemptState> CURRENT = new ThreadLocal<>();

  private final Attempt attempt;
  private final AgentScheduler scheduler;
  private final ExchangeAborter aborter;
  private final Object callHandle;
  private boolean closed;

  private OkHttpAttemptState(
      Attempt attempt, AgentScheduler scheduler, ExchangeAborter aborter, Object callHandle) {
    this.attempt = attempt;
    this.scheduler = scheduler;
    this.aborter = aborter;
    this.callHandle = callHandle;
  }

  public static OkHttpAttemptState begin(
      Attempt attempt, AgentScheduler scheduler, ExchangeAborter aborter, Object callHandle) {
    OkHttpAttemptState attemptState =
        new OkHttpAttemptState(attempt, scheduler, aborter, callHandle);
    CURRENT.set(attemptState);
    attempt.setAbortAction(attemptState::abort);
    return attemptState;
  }

  static @Nullable OkHttpAttemptState getCurrent() {
    return CURRENT.get();
  }

  /** An authenticator may make a nested call, which is not part of the enclosing attempt. */
  public static @Nullable OkHttpAttemptState suspendCurrent() {
    OkHttpAttemptState attemptState = CURRENT.get();
    CURRENT.set(null);
    return attemptState;
  }

  public static void restoreCurrent(@Nullable OkHttpAttemptState attemptState) {
    CURRENT.set(attemptState);
  }

  @Override
  public boolean isAborted() {
    return attempt.isStopped();
  }

  /** Returns once no {@link #abort} is running, since that holds the same monitor. */
  synchronized void awaitRunningAbort() {}

  /**
   * Repeats until the attempt ends: there may be no socket yet, and OkHttp continues with the
   * host's next address.
   */
  private synchronized void abort() {
    if (!closed) {
      aborter.abortExchange(callHandle);
      scheduler.schedule(
          ABORT_REPEAT_INTERVAL_NANOS, () -> scheduler.abortExecutor.execute(this::abort));
    }
  }

  @Override
  public synchronized void close() {
    closed = true;
    CURRENT.set(null);
  }
}
