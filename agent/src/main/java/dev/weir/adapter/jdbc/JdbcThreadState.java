package dev.weir.adapter.jdbc;

import dev.weir.engine.admission.CallPermits;
import dev.weir.engine.context.ThreadContext;
import java.util.concurrent.locks.Lock;
import org.jspecify.annotations.Nullable;

/**
 * Per-thread state that relates nested JDBC calls to the outermost one. Pools, proxies and drivers
 * wrap each other and execute their own statements, and only the application's call is guarded.
 */
final class JdbcThreadState {
  static final int STATEMENTS = 1;
  static final int DRIVERS = 2;
  static final int DATA_SOURCES = 4;
  static final int PREPARES = 8;
  static final int ALL = STATEMENTS | DRIVERS | DATA_SOURCES | PREPARES;

  /** Not part of {@link #ALL}: a pool closes the statements that the app left open. */
  static final int STATEMENT_CLOSES = 16;

  static final int BATCHES = 32;

  private static final ThreadLocal<JdbcThreadState> CURRENT =
      new ThreadLocal<JdbcThreadState>() {
        @Override
        protected JdbcThreadState initialValue() {
          return new JdbcThreadState();
        }
      };

  final ThreadContext threadContext = ThreadContext.current();

  private int suppressedKinds;

  /**
   * The permits of the latest statement that ran without an {@code Execution}. {@link
   * #holdsPermits} is true while it is executing.
   */
  private @Nullable CallPermits permits;

  private boolean holdsPermits;

  /** The statement that the thread is executing, if it runs in an {@code Execution}. */
  @Nullable ExecuteOperation executeOperation;

  /** The statement that the thread is executing, if its writes are recorded. */
  @Nullable TrackedStatement trackedStatement;

  /**
   * The read lock of {@link ConnectionInfo#executionLock}, while a statement without an {@code
   * Execution} holds it.
   */
  private @Nullable Lock heldLock;

  /** Null until the thread uses an {@code XAResource}. */
  @Nullable XaBranches xaBranches;

  /**
   * The timeout for each physical connection opened during the current data source call, or 0 for
   * none.
   */
  long connectTimeoutNanos;

  /** Incremented on each data source call, to detect a data source that only delegates. */
  int dataSourceCallCount;

  static JdbcThreadState current() {
    return CURRENT.get();
  }

  boolean isSuppressed(int kind) {
    return (suppressedKinds & kind) != 0;
  }

  /**
   * Returns the subset of {@code kinds} that was not already suppressed, for {@link #unsuppress}.
   */
  int suppress(int kinds) {
    int newlySuppressed = kinds & ~suppressedKinds;
    suppressedKinds |= kinds;
    return newlySuppressed;
  }

  void unsuppress(int kinds) {
    suppressedKinds &= ~kinds;
  }

  void holdPermits(@Nullable CallPermits admittedPermits) {
    // Storing a reference costs a fence under G1, and the value is usually unchanged.
    if (permits != admittedPermits) {
      permits = admittedPermits;
    }
    holdsPermits = true;
  }

  void acquireLock(Lock lock) {
    lock.lock();
    heldLock = lock;
  }

  void releaseLock() {
    Lock lock = heldLock;
    if (lock != null) {
      heldLock = null;
      lock.unlock();
    }
  }

  void releasePermits(@Nullable Throwable thrown) {
    if (holdsPermits && permits != null) {
      holdsPermits = false;
      permits.end(null, thrown);
    }
  }

  void schedulePermitCleanup() {
    if (holdsPermits && permits != null) {
      holdsPermits = false;
      permits.scheduleCleanup();
    }
  }
}
