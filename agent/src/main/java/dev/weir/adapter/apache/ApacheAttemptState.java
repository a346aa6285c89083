package dev.weir.adapter.apache;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.weir.adapter.spi.http.RequestSendState;
import dev.weir.engine.execution.Attempt;
import java.io.InterruptedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * The state of one attempt inside the client, as reported by the {@link ApacheJoinPoint}s that it
 * passes. It aborts the exchange through the handles that the client's abort would use, because
 * aborting the application's request would make that request permanently unusable. After an abort,
 * no request is sent.
 */
public final class ApacheAttemptState extends RequestSendState {
  private static final ThreadLocal<@Nullable ApacheAttemptState> CURRENT = new ThreadLocal<>();

  /**
   * Some of the client's waits use a coarser clock, and must not time out before the attempt does.
   */
  private static final int SLACK_MILLIS = 5;

  final ApacheAdapter adapter;
  public final Attempt attempt;

  /**
   * Whether this attempt is a retry by Weir, during which the client's built-in retries are
   * disabled.
   */
  public final boolean isRetry;

  private final List<Runnable> abortActions = new ArrayList<>();
  private @Nullable Runnable connectAbortAction;
  private int abortDeferralCount;
  private volatile boolean exchangeRegistered;
  private volatile boolean leasing;
  private volatile boolean multiplexed;
  private volatile boolean asynchronous;

  ApacheAttemptState(ApacheAdapter adapter, Attempt attempt, boolean isRetry) {
    this.adapter = adapter;
    this.attempt = attempt;
    this.isRetry = isRetry;
    attempt.setAbortAction(this::abort);
  }

  /** Returns the state of the attempt that this thread is running, or null. */
  static @Nullable ApacheAttemptState getCurrent() {
    return CURRENT.get();
  }

  /** Makes {@code next} this thread's current state, and returns the previous one. */
  public static @Nullable ApacheAttemptState swapCurrent(@Nullable ApacheAttemptState next) {
    ApacheAttemptState previous = CURRENT.get();
    CURRENT.set(next);
    return previous;
  }

  /** Creates an exception of a type that no client retries by default. */
  public static InterruptedIOException createAbortException() {
    return new InterruptedIOException("the call has been aborted");
  }

  void markExchangeRegistered() {
    exchangeRegistered = true;
  }

  /** Returns whether the client is asynchronous and reports the join points of its exchange. */
  public boolean isExchangeRegistered() {
    return exchangeRegistered;
  }

  public void markLeasing() {
    leasing = true;
  }

  /** Returns whether the client reports only its lease, through which it is aborted. */
  boolean isLeasing() {
    return leasing;
  }

  void markAsynchronous() {
    asynchronous = true;
  }

  void markMultiplexed() {
    multiplexed = true;
  }

  /** Returns whether other calls share the connection, from the moment that it is requested. */
  public boolean isMultiplexed() {
    return multiplexed;
  }

  /**
   * Adds an action that aborts the exchange. {@code abortAction} must be harmless once its phase
   * has ended.
   */
  public void addAbortAction(Runnable abortAction) {
    synchronized (this) {
      if (!super.isAborted() || abortDeferralCount > 0) {
        abortActions.add(abortAction);
        return;
      }
    }
    abortAction.run();
  }

  /**
   * Sets an abort action that applies only until the connection is in use, or another connect
   * replaces it.
   */
  public void setConnectAbortAction(Runnable abortAction) {
    synchronized (this) {
      if (!super.isAborted()) {
        connectAbortAction = abortAction;
        return;
      }
    }
    abortAction.run();
  }

  /** Called when the new connection is in use. Other calls will reuse it later. */
  synchronized void clearConnectAbortAction() {
    connectAbortAction = null;
  }

  public void abort() {
    List<Runnable> actionsToRun;
    synchronized (this) {
      markAborted();
      if (abortDeferralCount > 0) {
        return;
      }
      actionsToRun = new ArrayList<>(abortActions);
      if (connectAbortAction != null) {
        actionsToRun.add(connectAbortAction);
      }
    }
    actionsToRun.forEach(Runnable::run);
  }

  /**
   * Defers the abort actions until {@link #resumeAborts}. Returns false if the attempt is already
   * aborted.
   */
  public synchronized boolean tryDeferAborts() {
    if (isAborted()) {
      return false;
    }
    abortDeferralCount++;
    return true;
  }

  public void resumeAborts() {
    synchronized (this) {
      abortDeferralCount--;
      if (!super.isAborted()) {
        return;
      }
    }
    abort();
  }

  /** Removes the abort actions. If an abort has begun, they have run when this method returns. */
  void clearAbortActions() {
    synchronized (this) {
      if (!super.isAborted()) {
        abortActions.clear();
        return;
      }
    }
    abort();
  }

  @Override
  public synchronized boolean isAborted() {
    return super.isAborted() || attempt.isStopped();
  }

  @Override
  public synchronized boolean tryBeginSend() {
    if (!super.tryBeginSend()) {
      return false;
    }
    clearConnectAbortAction();
    return true;
  }

  /** Passes the deadline header's name and value to {@code headerSetter}, if there is a header. */
  public void addDeadlineHeader(BiConsumer<String, String> headerSetter) {
    if (attempt.deadlineHeader != null) {
      headerSetter.accept(attempt.deadlineHeader, attempt.formatDeadlineMillis());
    }
  }

  /**
   * Clamps {@code clientMillis}, the client's timeout for a wait that cannot be aborted, to the
   * attempt's remaining time.
   */
  public long clampWaitMillis(long clientMillis) {
    int clientIntMillis = (int) Math.min(Integer.MAX_VALUE, clientMillis);
    // An asynchronous call may outlive an enclosing method, whose timeout then ceases to apply.
    boolean ignoresMethodTimeout = asynchronous && attempt.timeoutNanos != attempt.ownTimeoutNanos;
    int remainingMillis =
        ignoresMethodTimeout
            ? clampToOwnTimeout(clientIntMillis)
            : attempt.clampTimeoutMillis(clientIntMillis);
    return remainingMillis == clientIntMillis
        ? clientMillis
        : Math.min(Integer.MAX_VALUE, (long) remainingMillis + SLACK_MILLIS);
  }

  private int clampToOwnTimeout(int clientMillis) {
    if (attempt.ownTimeoutNanos == 0) {
      return clientMillis;
    }
    long millis = NANOSECONDS.toMillis(attempt.ownTimeoutNanos) + 1;
    return (int) Math.min(millis, clientMillis > 0 ? clientMillis : Integer.MAX_VALUE);
  }

  /**
   * Clamps the client's delay before a built-in retry. If the delay is shortened, no further
   * request is sent.
   */
  public synchronized long clampRetryDelayMillis(long clientMillis) {
    long millis = clientMillis <= 0 ? clientMillis : clampWaitMillis(clientMillis);
    if (millis < clientMillis) {
      markAborted();
    }
    return Math.min(millis, clientMillis);
  }
}
