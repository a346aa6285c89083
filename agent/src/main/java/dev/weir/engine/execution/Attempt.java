package dev.weir.engine.execution;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.weir.engine.Engine;
import dev.weir.engine.context.Deadline;
import dev.weir.engine.context.TimedAttempt;
import dev.weir.event.InternalErrors;
import dev.weir.time.AgentScheduler;
import dev.weir.time.ScheduledTask;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * One attempt of a call, and its timeout task. Its state changes once, from running to finished or
 * stopped. The exit of a stopped attempt waits for a running abort and removes one that has not
 * started, so that an abort never affects the next use of the thread or connection.
 */
public final class Attempt implements TimedAttempt {
  private static final long MAX_ABORT_WAIT_NANOS = 15_000_000_000L;
  private static final long NANOS_PER_MILLI = 1_000_000L;

  private enum State {
    RUNNING,
    FINISHED,
    TIMED_OUT,
    CANCELLED
  }

  /** The total timeout, or 0 for none. */
  public final long timeoutNanos;

  /** The read timeout for a response body that the application reads later, or 0 for none. */
  public final long readTimeoutNanos;

  /** The header to send {@link #formatDeadlineMillis} in, or null. */
  public final @Nullable String deadlineHeader;

  /** As {@link #timeoutNanos}, without an enclosing method's timeout, which may stop applying. */
  public final long ownTimeoutNanos;

  final long ownExpiryNanos;
  private final boolean isBoundedByDeadline;
  private final Engine engine;
  private final @Nullable Deadline deadline;
  private final AtomicReference<State> state = new AtomicReference<>(State.RUNNING);
  private final AtomicReference<@Nullable Runnable> abortAction = new AtomicReference<>();
  private final CountDownLatch abortCompleted = new CountDownLatch(1);
  private volatile boolean isAbortBlocking;
  private volatile boolean isAbortRegistered;
  private volatile @Nullable ScheduledTask timeoutTask;
  private volatile @Nullable Runnable timeoutCallback;

  /** Set while an enclosing method's timeout is the earliest limit. */
  private volatile @Nullable Deadline methodTimeout;

  /** Creates an attempt with no time limit. */
  public Attempt(Engine engine) {
    this(engine, 0, 0, null, null, null);
  }

  public Attempt(
      Engine engine,
      long ruleTimeoutNanos,
      long readTimeoutNanos,
      @Nullable Deadline deadline,
      @Nullable String deadlineHeader,
      @Nullable Deadline methodTimeout) {
    this.engine = engine;
    this.readTimeoutNanos = readTimeoutNanos;
    this.deadline = deadline;
    this.deadlineHeader = deadline == null ? null : deadlineHeader;
    long deadlineRemainingNanos =
        deadline == null ? Long.MAX_VALUE : Math.max(1, deadline.getRemainingNanos());
    isBoundedByDeadline =
        deadline != null && (ruleTimeoutNanos == 0 || deadlineRemainingNanos < ruleTimeoutNanos);
    ownTimeoutNanos = isBoundedByDeadline ? deadlineRemainingNanos : ruleTimeoutNanos;
    ownExpiryNanos =
        ownTimeoutNanos == 0 ? Long.MAX_VALUE : engine.clock.getNanos() + ownTimeoutNanos;
    long methodRemainingNanos =
        methodTimeout == null ? Long.MAX_VALUE : Math.max(1, methodTimeout.getRemainingNanos());
    boolean isBoundedByMethod =
        methodRemainingNanos < (ownTimeoutNanos == 0 ? Long.MAX_VALUE : ownTimeoutNanos);
    this.methodTimeout = isBoundedByMethod ? methodTimeout : null;
    timeoutNanos = isBoundedByMethod ? methodRemainingNanos : ownTimeoutNanos;
  }

  /**
   * Returns the deadline or method timeout that bounds this attempt, or null if its own timeout
   * does.
   */
  @Nullable Deadline getEnclosingLimit() {
    Deadline enclosingTimeout = methodTimeout;
    return enclosingTimeout != null ? enclosingTimeout : isBoundedByDeadline ? deadline : null;
  }

  /** Returns {@code Long.MAX_VALUE} for no limit. */
  private long getRemainingNanos() {
    long ownRemainingNanos =
        ownTimeoutNanos == 0 ? Long.MAX_VALUE : ownExpiryNanos - engine.clock.getNanos();
    Deadline enclosingTimeout = methodTimeout;
    return enclosingTimeout == null
        ? ownRemainingNanos
        : Math.min(ownRemainingNanos, enclosingTimeout.getRemainingNanos());
  }

  /**
   * Returns a check for whether this attempt finished in time. It references no object of the call.
   */
  BooleanSupplier createFinishedCheck() {
    AtomicReference<State> observedState = state;
    return () -> observedState.get() == State.FINISHED;
  }

  /** Schedules the timeout. {@code timeoutCallback} runs on a worker after the abort action. */
  void scheduleTimeout(@Nullable Runnable timeoutCallback) {
    this.timeoutCallback = timeoutCallback;
    if (timeoutNanos > 0) {
      timeoutTask = engine.scheduler.schedule(timeoutNanos, this::expireTimeout);
    }
  }

  /** Returns the deadline's remaining milliseconds, as the value of {@link #deadlineHeader}. */
  public String formatDeadlineMillis() {
    return Long.toString(
        deadline == null ? 0 : Math.max(1, deadline.getRemainingNanos() / NANOS_PER_MILLI));
  }

  /**
   * Returns the remaining time, rounded up, for a client's timeout setting, or {@code
   * clientTimeoutMillis} if that is shorter. As in clients, zero or less means no timeout.
   */
  public int clampTimeoutMillis(int clientTimeoutMillis) {
    long remainingNanos = getRemainingNanos();
    return remainingNanos == Long.MAX_VALUE
        ? clientTimeoutMillis
        : clamp(clientTimeoutMillis, remainingNanos);
  }

  /** As {@link #clampTimeoutMillis}, for {@link #readTimeoutNanos}. */
  public int clampReadTimeoutMillis(int clientTimeoutMillis) {
    return readTimeoutNanos == 0
        ? clientTimeoutMillis
        : clamp(clientTimeoutMillis, readTimeoutNanos);
  }

  private static int clamp(int clientTimeoutMillis, long nanos) {
    int millis =
        (int)
            Math.min(
                Integer.MAX_VALUE, Math.max(1, (nanos + NANOS_PER_MILLI - 1) / NANOS_PER_MILLI));
    return clientTimeoutMillis <= 0 ? millis : Math.min(clientTimeoutMillis, millis);
  }

  @Override
  public long getTimeoutNanos() {
    return timeoutNanos;
  }

  @Override
  public void setAbortAction(Runnable action) {
    abortAction.set(action);
    isAbortRegistered = true;
    if (isStopped()) {
      runAbort();
    }
  }

  /** As {@link #setAbortAction}, for an {@code action} that performs network I/O and may block. */
  public void setBlockingAbortAction(Runnable action) {
    isAbortBlocking = true;
    setAbortAction(action);
  }

  /**
   * Whether this attempt has timed out or been cancelled. If so, the call should not be started.
   */
  public boolean isStopped() {
    State currentState = state.get();
    return currentState == State.TIMED_OUT || currentState == State.CANCELLED;
  }

  public boolean hasTimedOut() {
    return state.get() == State.TIMED_OUT;
  }

  private void expireTimeout() {
    Deadline enclosingTimeout = methodTimeout;
    if (enclosingTimeout != null && enclosingTimeout.isObsolete()) {
      // The call outlives a method that returned in time, so only its own limits apply.
      methodTimeout = null;
      if (ownTimeoutNanos > 0) {
        timeoutTask =
            engine.scheduler.schedule(Math.max(1, getRemainingNanos()), this::expireTimeout);
      }
    } else if (state.compareAndSet(State.RUNNING, State.TIMED_OUT)) {
      AgentScheduler scheduler = engine.scheduler;
      (isAbortBlocking ? scheduler.blockingAbortExecutor : scheduler.abortExecutor)
          .execute(this::abortAfterTimeout);
    }
  }

  private void abortAfterTimeout() {
    try {
      runAbort();
    } finally {
      Runnable callback = timeoutCallback;
      if (callback != null) {
        engine.scheduler.workerExecutor.execute(callback);
      }
    }
  }

  private void runAbort() {
    Runnable action = abortAction.getAndSet(null);
    if (action == null) {
      return;
    }
    try {
      action.run();
    } catch (Throwable e) {
      InternalErrors.report("aborting a call", e);
    } finally {
      abortCompleted.countDown();
    }
  }

  /**
   * Stops this attempt because the application cancelled the call. Returns false if it had already
   * ended.
   */
  public boolean cancel() {
    if (!tryTransitionTo(State.CANCELLED)) {
      return false;
    }
    runAbort();
    return true;
  }

  /** Marks this attempt as finished. Returns false if it was stopped first. */
  boolean finish() {
    return tryTransitionTo(State.FINISHED);
  }

  private boolean tryTransitionTo(State nextState) {
    ScheduledTask pendingTask = timeoutTask;
    boolean hasTransitioned = state.compareAndSet(State.RUNNING, nextState);
    if (hasTransitioned && pendingTask != null) {
      pendingTask.cancel();
    }
    return hasTransitioned;
  }

  /**
   * Ends the attempt of a blocking call that has returned. Afterwards no abort starts, and a
   * running one has ended or exceeded {@code MAX_ABORT_WAIT_NANOS}. Returns whether the attempt
   * timed out. It may be called more than once.
   */
  public boolean finishAndAwaitAbort() {
    finish();
    if (!isStopped()) {
      return false;
    }
    if (abortAction.getAndSet(null) == null && isAbortRegistered) {
      awaitAbort();
    }
    isAbortRegistered = false;
    return true;
  }

  private void awaitAbort() {
    long waitDeadlineNanos = System.nanoTime() + MAX_ABORT_WAIT_NANOS;
    boolean interrupted = false;
    while (abortCompleted.getCount() > 0 && waitDeadlineNanos - System.nanoTime() > 0) {
      try {
        abortCompleted.await(waitDeadlineNanos - System.nanoTime(), NANOSECONDS);
      } catch (InterruptedException e) {
        interrupted = true;
      }
    }
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
  }

  /**
   * Returns whether the timeout has elapsed, which may be shortly before {@link #isStopped} is
   * true.
   */
  public boolean isOverdue() {
    return getRemainingNanos() <= 0;
  }
}
