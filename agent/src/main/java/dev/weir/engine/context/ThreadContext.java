package dev.weir.engine.context;

import dev.weir.engine.plan.CallAttributes;
import dev.weir.engine.plan.CallRequest;
import dev.weir.engine.plan.EnclosingRules;
import dev.weir.engine.plan.GuardChain;
import dev.weir.engine.plan.InboundRequest;
import dev.weir.engine.plan.RuleState;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The state of one thread: the inbound request that it handles and the calls that it is inside. */
public final class ThreadContext implements EnclosingRules {
  private static final int MAX_TRANSACTIONS = 8;
  private static final AtomicInteger NEXT_STRIPE_INDEX = new AtomicInteger();

  private static final ThreadLocal<ThreadContext> CURRENT =
      new ThreadLocal<ThreadContext>() {
        @Override
        protected ThreadContext initialValue() {
          return new ThreadContext();
        }
      };

  public final int stripeIndex = NEXT_STRIPE_INDEX.getAndIncrement();

  /** Incremented for each rejection on this thread, so that enclosing calls can detect it. */
  public int rejectionCount;

  /** Entries at or above {@code depth} are kept for reuse. */
  private @Nullable CallFrame[] calls = new CallFrame[2];

  /** Caches {@code calls[0]}, which saves one load. */
  private @Nullable CallFrame outermostCall;

  private int depth;

  public @Nullable InboundRequest inboundRequest;
  public @Nullable Deadline deadline;

  /** The timeouts of the methods that this thread is inside. */
  public @Nullable Deadline methodTimeout;

  /** Null outside any request or method whose writes are tracked. */
  public @Nullable WriteScope writeScope = TaskContext.getInheritedScope();

  /** Whether this thread has turned auto-commit off, and has not closed a connection since. */
  private boolean hasManualCommit;

  /** The transactions that this thread has written in or continued. Some may have ended. */
  private @Nullable List<TransactionState> writtenTransactions;

  /** The innermost call with a {@code retry} that this thread is inside. */
  public @Nullable RetryScope retryScope;

  private ThreadContext() {}

  public static ThreadContext current() {
    return CURRENT.get();
  }

  public @Nullable InboundRequest getInboundRequest() {
    return inboundRequest;
  }

  public @Nullable String getTraceId() {
    return inboundRequest == null ? null : inboundRequest.getTraceId();
  }

  /** Whether a deadline or a method's timeout applies to this thread's HTTP and JDBC calls. */
  public boolean hasTimeLimit() {
    return deadline != null || methodTimeout != null;
  }

  /** Whether this thread is inside a method that has a retry or a fallback. */
  public boolean tracksAttempts() {
    if (writeScope != null && writeScope.isObsoleteTask()) {
      writeScope = null;
    }
    return writeScope != null && writeScope.tracksAttempts;
  }

  public boolean isReadOnly() {
    return writeScope != null && writeScope.isReadOnly;
  }

  /** Whether an outbound {@code request} needs an execution even if no rule matches it. */
  public boolean needsExecution(CallRequest request) {
    return hasTimeLimit() || (tracksAttempts() && !request.isRead() && !isReadOnly());
  }

  /** Records an outbound {@code request} that has no execution, and so may be sent. */
  public void recordRequest(CallRequest request) {
    if (!request.isRead()) {
      recordUntrackedWrite();
    }
  }

  /** Records a write whose outcome and transaction will not be known. */
  public void recordUntrackedWrite() {
    if (!isReadOnly()) {
      WriteScope.countWrite(writeScope);
      recordIrreversibleWrite();
    }
  }

  public void recordIrreversibleWrite() {
    if (writeScope != null) {
      writeScope.recordIrreversibleWrite();
    }
  }

  /**
   * Records the use of an object that buffers writes, such as an ORM session. An attempt is not
   * clean while {@code mayFlush} holds for {@code buffer}.
   */
  public void recordWriteBuffer(Object buffer, Predicate<Object> mayFlush) {
    if (writeScope != null && !writeScope.isReadOnly) {
      writeScope.recordWriteBuffer(buffer, mayFlush);
    }
  }

  /** Records that this thread runs a statement in {@code transaction}, which may hold locks. */
  public void joinTransaction(TransactionState transaction) {
    if (writtenTransactions == null) {
      writtenTransactions = new ArrayList<>(2);
    }
    if (transaction.hasOpenWrite() && !writtenTransactions.contains(transaction)) {
      writtenTransactions.removeIf(earlier -> !earlier.isOpen());
      if (writtenTransactions.size() == MAX_TRANSACTIONS) {
        writtenTransactions.remove(0);
      }
      writtenTransactions.add(transaction);
    }
  }

  /** Records that a method's timeout has stopped a call or a wait inside that method. */
  public void recordMethodAbortedByTimeout() {
    if (methodTimeout != null && writtenTransactions != null) {
      for (TransactionState transaction : writtenTransactions) {
        transaction.recordMethodAbortedByTimeout(methodTimeout);
      }
    }
  }

  public void setManualCommit(boolean isManual) {
    hasManualCommit = isManual;
  }

  public boolean mayBeInTransaction() {
    return hasManualCommit || hasWrittenTransaction();
  }

  /** Also true in a nested transaction, since the suspended one keeps its locks. */
  public boolean hasWrittenTransaction() {
    for (int index = 0;
        writtenTransactions != null && index < writtenTransactions.size();
        index++) {
      if (writtenTransactions.get(index).hasOpenWrite()) {
        return true;
      }
    }
    return false;
  }

  /** Returns the frame that an ended call has left above the top of the stack, or null. */
  public @Nullable CallFrame getReusableCall() {
    return depth == 0 ? outermostCall : depth < calls.length ? calls[depth] : null;
  }

  /** Pushes the frame that {@link #getReusableCall} returns. */
  public void pushReusableCall() {
    depth++;
  }

  /** Returns the part of {@code matchedChain} that applies to a call made now on this thread. */
  public GuardChain getApplicableChain(GuardChain matchedChain, CallAttributes attributes) {
    if (inboundRequest != null && inboundRequest.isExempt) {
      return GuardChain.EMPTY;
    }
    return matchedChain.isConditional || (depth > 0 && matchedChain.isReentrant)
        ? matchedChain.filterApplicableRules(attributes, this)
        : matchedChain;
  }

  /**
   * Attaches a call that was admitted on another thread to this thread, until it is detached again.
   */
  public void attachCall(CallFrame call) {
    storeCall(call);
    depth++;
  }

  /** Stores {@code call} above the top of the stack, for {@link #getReusableCall}. */
  public void storeCall(CallFrame call) {
    if (depth == calls.length) {
      calls = Arrays.copyOf(calls, depth * 2);
    }
    call.attach(this, depth);
    calls[depth] = call;
    outermostCall = calls[0];
  }

  @Override
  public boolean isInsideRule(RuleState ruleState) {
    for (int i = 0; i < depth; i++) {
      CallFrame call = calls[i];
      if (call != null && call.containsRule(ruleState)) {
        return true;
      }
    }
    return false;
  }

  /** Closes the call at {@code callDepth}. */
  public void popCall(int callDepth) {
    if (depth != callDepth + 1) {
      cleanUpCallsAbove(callDepth);
    }
    depth = callDepth;
  }

  /**
   * Cleans up the calls above {@code callDepth}, whose exit advice was skipped by a stack overflow.
   */
  private void cleanUpCallsAbove(int callDepth) {
    for (int i = depth - 1; i > callDepth; i--) {
      CallFrame call = calls[i];
      if (call != null) {
        call.scheduleCleanup();
      }
    }
  }

  /** Closes the call at {@code callDepth}, and excludes it from reuse. */
  public void discardCall(int callDepth) {
    if (depth > callDepth + 1) {
      cleanUpCallsAbove(callDepth);
    }
    depth = callDepth;
    calls[callDepth] = null;
    outermostCall = calls[0];
  }
}
