package dev.weir.adapter.urlconnection;

import java.net.HttpURLConnection;
import org.jspecify.annotations.Nullable;

/**
 * One connection's call, from its first phase to its response. It holds no strong reference to the
 * connection.
 */
abstract class UrlConnectionCall {
  /**
   * Whether a phase is running. The connection calls its own methods, and those calls start no new
   * phase.
   */
  private boolean phaseRunning = true;

  /** The number of sweeps until an idle connection's permits are released. */
  private int remainingIdleSweeps;

  /**
   * Begins {@code phase} and returns the advice result. {@link #endPhase} must be called afterward.
   */
  abstract @Nullable Object enterPhase(HttpURLConnection connection, ConnectionPhase phase);

  /** Like {@link #enterPhase}, for a method that is called while a phase is running. */
  @Nullable Object enterNestedPhase(HttpURLConnection connection, ConnectionPhase phase) {
    return null;
  }

  /** Any thread may disconnect, at any time. */
  abstract void disconnect(HttpURLConnection connection);

  abstract void releasePermits();

  /** Returns false if a phase is already running. */
  final synchronized boolean tryBeginPhase() {
    boolean wasIdle = !phaseRunning;
    phaseRunning = true;
    return wasIdle;
  }

  final synchronized void endPhase(ConnectionPhase completedPhase) {
    remainingIdleSweeps = completedPhase.maxIdleSeconds;
    phaseRunning = false;
  }

  final synchronized void releasePermitsIfIdle() {
    if (!phaseRunning && remainingIdleSweeps-- == 0) {
      releasePermits();
    }
  }
}
