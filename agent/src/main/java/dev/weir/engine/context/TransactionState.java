package dev.weir.engine.context;

import dev.weir.engine.metrics.SkipReason;
import org.jspecify.annotations.Nullable;

/**
 * What is known of one database transaction. An adapter reports its statements and its end. It must
 * not refer to its connection, which is its key in a weak map.
 */
public abstract class TransactionState {
  private enum State {
    OPEN,
    /** Also when the outcome of a commit is unknown. */
    COMMITTED,
    ROLLED_BACK
  }

  private volatile State state = State.OPEN;
  private volatile boolean hasWritten;
  private volatile boolean isAbortedByCancel;

  /** Writes and failed statements. Modified under this object's monitor. */
  private volatile int changeCount;

  /**
   * Whether a timeout has aborted the method that made the last write. The method then throws a
   * checked exception, after which Spring and EJB commit by default.
   */
  private volatile boolean isIncomplete;

  private volatile @Nullable WriteScope lastWriter;

  /** The scope of the first write. */
  private volatile @Nullable WriteScope owner;

  /** Whether {@code thrown} came from the database, and so may have failed this transaction. */
  protected abstract boolean isDatabaseFailure(Throwable thrown);

  public boolean isOpen() {
    return state == State.OPEN;
  }

  public boolean hasOpenWrite() {
    return hasWritten && isOpen();
  }

  int getChangeCount() {
    return changeCount;
  }

  /** Whether a commit must fail, since a time limit has discarded or truncated its writes. */
  public boolean isAborted() {
    TimeoutInterruptScope.reportConsumedInterrupts();
    return (isAbortedByCancel || isIncomplete) && isOpen();
  }

  void recordMethodAbortedByTimeout(Deadline methodTimeouts) {
    if (methodTimeouts.hasExpiredAround(lastWriter)) {
      isIncomplete = true;
    }
  }

  /**
   * Records a write that a rule has kept from being sent, which is a failure to the application.
   */
  public void recordRejectedWrite(ThreadContext threadContext) {
    if (!threadContext.isReadOnly()) {
      recordStatement(threadContext, false, true);
    }
  }

  /** Records that Weir's cancel of a statement has aborted the whole transaction. */
  public void recordAbort() {
    isAbortedByCancel = true;
  }

  /** As {@link #recordAbort}, for a database that does not report whether it has. */
  public void recordPossibleAbort() {
    isAbortedByCancel |= hasWritten;
  }

  public void recordSavepointRollback() {
    isAbortedByCancel = false;
    isIncomplete = false;
  }

  public void recordStatement(ThreadContext threadContext, boolean isWrite, boolean hasFailed) {
    WriteScope scope = threadContext.writeScope;
    if (scope != null) {
      scope.recordUse(this);
    }
    if (isWrite || hasFailed) {
      synchronized (this) {
        changeCount++;
      }
    }
    if (isWrite) {
      recordWrite(threadContext);
    }
    if (isIncomplete && !hasFailed) {
      // The application has handled the timeout and continues.
      isIncomplete = false;
    }
  }

  /** Makes a commit irreversible, without making the current attempt unclean. */
  public void recordWrite(ThreadContext threadContext) {
    if (!hasWritten) {
      owner = threadContext.writeScope;
      hasWritten = true;
    }
    if (lastWriter != threadContext.writeScope) {
      lastWriter = threadContext.writeScope;
    }
    threadContext.joinTransaction(this);
  }

  /** Records a commit, a prepare, or an end whose outcome is unknown. */
  public void recordCommit(ThreadContext threadContext) {
    if (isOpen() && hasWritten) {
      WriteScope firstWriter = owner;
      if (firstWriter != null) {
        firstWriter.recordIrreversibleWrite();
      }
      threadContext.recordIrreversibleWrite();
    }
    end(State.COMMITTED);
  }

  public void recordRollback(ThreadContext threadContext) {
    if (isOpen() && hasWritten && threadContext.writeScope != null) {
      threadContext.writeScope.recordUse(this);
    }
    end(State.ROLLED_BACK);
  }

  private synchronized void end(State outcome) {
    if (isOpen()) {
      state = outcome;
    }
  }

  /**
   * For a transaction that has ended: returns why that makes the attempts of {@code scope} unclean,
   * or null if it does not.
   */
  @Nullable SkipReason findSkipReason(WriteScope scope, int changeCountBefore) {
    if (!hasWritten) {
      return null;
    }
    if (state == State.ROLLED_BACK) {
      return scope.encloses(owner) ? null : SkipReason.CALLER_ROLLED_BACK;
    }
    return changeCount == changeCountBefore ? null : SkipReason.IRREVERSIBLE_WRITE;
  }
}
