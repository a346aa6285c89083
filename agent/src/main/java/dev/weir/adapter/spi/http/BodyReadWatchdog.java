package dev.weir.adapter.spi.http;

import dev.weir.time.AgentScheduler;
import dev.weir.time.ScheduledTask;
import org.jspecify.annotations.Nullable;

/**
 * Enforces a read timeout on a response body that a client pushes to a consumer. Only time that the
 * server causes counts: the consumer has demand and is not handling a signal. A subclass shares the
 * monitor. For a body that is read from a stream, see {@link ReadTimeoutInputStream}.
 */
public abstract class BodyReadWatchdog {
  /** 0 disables the timeout. */
  protected final long readTimeoutNanos;

  private final AgentScheduler scheduler;
  private boolean hasDemand;
  private boolean ended;
  private int activeSignalCount;
  private long waitingSinceNanos;
  private @Nullable ScheduledTask pollTask;

  protected BodyReadWatchdog(AgentScheduler scheduler, long readTimeoutNanos) {
    this.scheduler = scheduler;
    this.readTimeoutNanos = readTimeoutNanos;
  }

  /** Fails the body. It runs on a worker thread, without the monitor. */
  protected abstract void onReadTimeout();

  /**
   * Whether the consumer has suspended reading without a call of {@link #setHasDemand}. It is
   * polled on a worker thread, without the monitor.
   */
  protected boolean isReadingSuspended() {
    return false;
  }

  /** A subclass that overrides {@link #isReadingSuspended} returns a fraction of the timeout. */
  protected long getPollIntervalNanos() {
    return readTimeoutNanos;
  }

  /**
   * There is initially no demand. Without it nothing is scheduled, so the body can be collected.
   */
  public final synchronized void setHasDemand(boolean newValue) {
    if (newValue && !hasDemand) {
      waitingSinceNanos = System.nanoTime();
    }
    hasDemand = newValue;
    if (hasDemand && pollTask == null && readTimeoutNanos > 0 && !ended) {
      schedulePoll(readTimeoutNanos);
    }
  }

  /** Call it before the consumer receives a signal, and {@link #endSignal} afterwards. */
  public final synchronized void beginSignal() {
    activeSignalCount++;
  }

  public final synchronized void endSignal() {
    activeSignalCount--;
    waitingSinceNanos = System.nanoTime();
  }

  protected final synchronized boolean isSignalActive() {
    return activeSignalCount > 0;
  }

  /** Stops the timeout. Returns false if the body had already ended. */
  public final synchronized boolean markEnded() {
    if (pollTask != null) {
      pollTask.cancel();
    }
    boolean wasActive = !ended;
    ended = true;
    return wasActive;
  }

  protected final synchronized boolean hasEnded() {
    return ended;
  }

  private void schedulePoll(long remainingNanos) {
    pollTask =
        scheduler.schedule(
            Math.min(remainingNanos, getPollIntervalNanos()),
            () -> scheduler.workerExecutor.execute(this::pollForTimeout));
  }

  private void pollForTimeout() {
    boolean isSuspended = isReadingSuspended();
    synchronized (this) {
      pollTask = null;
      if (ended || !hasDemand) {
        return;
      }
      long nowNanos = System.nanoTime();
      if (isSuspended || activeSignalCount > 0) {
        waitingSinceNanos = nowNanos;
      }
      long remainingNanos = waitingSinceNanos + readTimeoutNanos - nowNanos;
      if (remainingNanos > 0) {
        schedulePoll(remainingNanos);
        return;
      }
    }
    onReadTimeout();
  }
}
