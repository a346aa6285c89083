package dev.weir.engine.context;

import dev.weir.engine.plan.ExecutionPolicies;
import java.util.Arrays;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Records the writes made inside a request or a guarded method. Scopes nest, and a write counts in
 * every enclosing one. Any thread may use a scope, since an HTTP call may end on another.
 */
public final class WriteScope {
  /** Writes made outside any inbound request, which may belong to a method on another thread. */
  private static final LongAdder BACKGROUND_WRITE_COUNT = new LongAdder();

  private static final AttemptRecord[] NO_ATTEMPT_RECORDS = {};

  private final @Nullable WriteScope parent;

  /** The scope of the enclosing request, which may be this one. Null outside a request. */
  final @Nullable WriteScope request;

  /** Whether this scope or an enclosing one has {@code read-only = true}. */
  public final boolean isReadOnly;

  /** Whether this scope or an enclosing one has an {@link AttemptRecord}. */
  final boolean tracksAttempts;

  private final boolean isInInboundRequest;
  private final boolean isTask;
  private final @Nullable AttemptRecord attemptRecord;

  /** The records of this scope and of the enclosing ones. */
  private final AttemptRecord[] attemptRecords;

  private volatile boolean hasIrreversibleWrite;
  private volatile boolean hasEnded;

  /** HTTP writes that are queued or in flight. Modified under this object's monitor. */
  private volatile int pendingWriteCount;

  private WriteScope(WriteScope submitter) {
    parent = submitter;
    attemptRecord = null;
    request = submitter.request;
    isTask = true;
    isInInboundRequest = false;
    isReadOnly = false;
    attemptRecords = submitter.attemptRecords;
    tracksAttempts = submitter.tracksAttempts;
  }

  private WriteScope(
      @Nullable WriteScope enclosing,
      boolean isInbound,
      ExecutionPolicies policies,
      @Nullable AttemptRecord attemptRecord) {
    parent = enclosing != null && enclosing.isObsoleteTask() ? null : enclosing;
    isTask = false;
    this.attemptRecord = attemptRecord;
    WriteScope outerRequest = parent == null ? null : parent.request;
    boolean startsRequest = isInbound || (outerRequest == null && policies.hasDeadline());
    request = startsRequest ? this : outerRequest;
    isInInboundRequest = isInbound || (parent != null && parent.isInInboundRequest);
    isReadOnly = policies.isReadOnly || (parent != null && parent.isReadOnly);
    AttemptRecord[] records = parent == null ? NO_ATTEMPT_RECORDS : parent.attemptRecords;
    if (attemptRecord != null) {
      records = Arrays.copyOf(records, records.length + 1);
      records[records.length - 1] = attemptRecord;
    }
    attemptRecords = records;
    tracksAttempts = records.length > 0;
  }

  public static WriteScope forInboundRequest(
      @Nullable WriteScope parent, ExecutionPolicies policies) {
    return new WriteScope(parent, true, policies, null);
  }

  /** {@code attemptRecord} is null unless the method has a retry or a fallback. */
  public static WriteScope forMethod(
      @Nullable WriteScope parent,
      ExecutionPolicies policies,
      @Nullable AttemptRecord attemptRecord) {
    return new WriteScope(parent, false, policies, attemptRecord);
  }

  /** See {@link TaskContext}. */
  static WriteScope forTask(WriteScope submitter) {
    return new WriteScope(submitter);
  }

  /** Call it when the request or method has ended. */
  public void end() {
    hasEnded = true;
    if (attemptRecord != null) {
      attemptRecord.end();
    }
  }

  /** Whether every enclosing request and method has ended. */
  boolean isObsolete() {
    for (WriteScope scope = this; scope != null; scope = scope.parent) {
      if (!scope.isTask && !scope.hasEnded) {
        return false;
      }
    }
    return true;
  }

  /** Whether a thread has kept this scope after what started the thread has ended. */
  boolean isObsoleteTask() {
    return isTask && isObsolete();
  }

  void addToTaskCount(int delta) {
    for (AttemptRecord record : attemptRecords) {
      record.addToTaskCount(delta);
    }
  }

  void recordUntrackedHandoff() {
    for (AttemptRecord record : attemptRecords) {
      record.recordUntrackedHandoff();
    }
  }

  /** Returns whether {@code thread} is new to an enclosing attempt. */
  boolean addThread(Thread thread) {
    boolean isNew = false;
    for (AttemptRecord record : attemptRecords) {
      isNew |= record.addThread(thread);
    }
    return isNew;
  }

  void removeThread(Thread thread) {
    for (AttemptRecord record : attemptRecords) {
      record.removeThread(thread);
    }
  }

  /** Counts a write of any kind that is made in {@code scope}, or outside any if that is null. */
  public static void countWrite(@Nullable WriteScope scope) {
    if (scope == null || !scope.isInInboundRequest) {
      BACKGROUND_WRITE_COUNT.increment();
      for (AttemptRecord record : scope == null ? NO_ATTEMPT_RECORDS : scope.attemptRecords) {
        record.countBackgroundWrite();
      }
    }
  }

  public static long getBackgroundWriteCount() {
    return BACKGROUND_WRITE_COUNT.sum();
  }

  /** Whether a write was made that no rollback undoes, or one is about to be sent. */
  boolean hasIrreversibleWrite() {
    // In this order, since a write that ends sets the flag before it decrements the count.
    return pendingWriteCount > 0 || hasIrreversibleWrite;
  }

  public boolean hasRequestWritten() {
    return request != null && request.hasIrreversibleWrite() && !isObsoleteTask();
  }

  void recordIrreversibleWrite() {
    for (WriteScope scope = this; scope != null; scope = scope.parent) {
      scope.hasIrreversibleWrite = true;
    }
  }

  /** Records a write that counts as irreversible until {@link #endPendingWrite}. */
  public void beginPendingWrite() {
    addToPendingWriteCount(1);
  }

  public void endPendingWrite(boolean wasSent) {
    if (wasSent) {
      recordIrreversibleWrite();
    }
    addToPendingWriteCount(-1);
  }

  private void addToPendingWriteCount(int delta) {
    for (WriteScope scope = this; scope != null; scope = scope.parent) {
      synchronized (scope) {
        scope.pendingWriteCount += delta;
      }
    }
  }

  /** Call it before the statement's effect is recorded in {@code transaction}. */
  void recordUse(TransactionState transaction) {
    for (WriteScope scope = this; scope != null && scope.tracksAttempts; scope = scope.parent) {
      if (scope.attemptRecord != null) {
        scope.attemptRecord.addTransaction(transaction, scope);
      }
    }
  }

  /** See {@link ThreadContext#recordWriteBuffer}. */
  void recordWriteBuffer(Object buffer, Predicate<Object> mayFlush) {
    for (AttemptRecord record : attemptRecords) {
      record.addWriteBuffer(buffer, mayFlush);
    }
  }

  /** Whether an enclosing attempt has buffered writes, which a query in this scope may flush. */
  public boolean hasWriteBuffer() {
    for (AttemptRecord record : attemptRecords) {
      if (record.hasWriteBuffer()) {
        return true;
      }
    }
    return false;
  }

  /** Whether {@code other} is this scope or is nested in it. */
  boolean encloses(@Nullable WriteScope other) {
    WriteScope scope = other;
    while (scope != null && scope != this) {
      scope = scope.parent;
    }
    return scope != null;
  }
}
