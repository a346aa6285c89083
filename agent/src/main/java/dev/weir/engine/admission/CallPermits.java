package dev.weir.engine.admission;

import dev.weir.engine.context.CallFrame;
import dev.weir.engine.context.Deadline;
import dev.weir.engine.context.ThreadContext;
import dev.weir.engine.plan.CallAttributes;
import dev.weir.engine.plan.CallRequest;
import dev.weir.engine.plan.CallResponse;
import dev.weir.engine.plan.GuardBinding;
import dev.weir.engine.plan.GuardChain;
import dev.weir.engine.plan.InboundRequest;
import dev.weir.engine.plan.RuleState;
import dev.weir.guard.CallOutcome;
import dev.weir.guard.Permit;
import org.jspecify.annotations.Nullable;

/**
 * The permits of one call, from admission to its end, and the call's frame on its thread. That
 * thread reuses it after it ends, so a call that outlives its advice must be {@linkplain #detach
 * detached}.
 */
public final class CallPermits extends PermitSet implements CallFrame {

  /** HotSpot inlines no method whose signature names a class that has not been loaded. */
  @SuppressWarnings("unused")
  private static final Class<?>[] LOADED_FOR_INLINING = {
    Rejection.class, CallResponse.class, CallOutcome.class, InboundRequest.class, CallRequest.class
  };

  /** Bounds any wait for permits, in addition to the guards' own maximum waits. */
  public @Nullable Deadline deadline;

  /** Set only on a call that may end outside its request, and so is never reused. */
  private @Nullable String traceId;

  /** If set, it supplies the trace id in place of the thread's inbound request. */
  public Permit.@Nullable Origin traceIdSource;

  private @Nullable ThreadContext threadContext;
  private int callDepth;
  private int rejectionCountAtStart;

  /** Whether a nested call had been rejected when this call was detached. */
  private boolean hasNestedRejection;

  // The remaining fields are for cleanup after an internal error, and are never set in a reused
  // call.

  /** Set while the call is in a wait queue. */
  @Nullable PermitWaiter waiter;

  /** Set while any thread may end the call through this handle. */
  private volatile @Nullable DetachedCall detachedCall;

  @Nullable CallPermits nextFailedCall;

  public CallPermits(int stripeIndex) {
    super(stripeIndex);
  }

  /**
   * Opens a call on the thread of {@code threadContext}, or returns null if no rule of {@code
   * matchedChain} applies to it. The adapter must then call {@link #admit}.
   */
  public static @Nullable CallPermits open(
      ThreadContext threadContext, GuardChain matchedChain, CallAttributes attributes) {
    GuardChain chain = threadContext.getApplicableChain(matchedChain, attributes);
    if (chain.isEmpty()) {
      return null;
    }
    CallPermits call = (CallPermits) threadContext.getReusableCall();
    if (call == null) {
      call = new CallPermits(threadContext.stripeIndex);
      threadContext.storeCall(call);
    }
    call.begin(chain);
    threadContext.pushReusableCall();
    return call;
  }

  @Override
  public boolean containsRule(RuleState ruleState) {
    return chain.containsRule(ruleState);
  }

  @Override
  public void attach(ThreadContext context, int depth) {
    threadContext = context;
    callDepth = depth;
    rejectionCountAtStart = context.rejectionCount;
  }

  public void begin(GuardChain newChain) {
    // Storing a reference costs a fence under G1, and the chain is usually unchanged.
    if (chain != newChain) {
      setChain(newChain);
    }
    if (threadContext != null) {
      rejectionCountAtStart = threadContext.rejectionCount;
    }
  }

  /**
   * Acquires the permits, waiting where a guard allows it. Returns null if admitted; a rejection
   * closes the call.
   */
  public @Nullable Rejection admit(CallAttributes attributes) {
    try {
      return tryAdmit(attributes) ? null : awaitAdmission(attributes);
    } catch (Throwable e) {
      scheduleCleanup();
      throw e;
    }
  }

  /** The slow path of {@link #admit}, for a call for which {@link #tryAdmit} returned false. */
  private @Nullable Rejection awaitAdmission(CallAttributes attributes) {
    Rejection rejection = PermitWaiter.awaitAdmission(this, attributes, null);
    if (rejection != null && threadContext != null) {
      threadContext.rejectionCount++;
    }
    return rejection;
  }

  /** Ends an admitted call with a response, an exception, or neither. */
  public void end(@Nullable CallResponse response, @Nullable Throwable thrown) {
    try {
      recordOutcome(response, thrown);
    } catch (Throwable e) {
      scheduleCleanup();
      throw e;
    }
    try {
      releasePermits();
      popFromThread();
    } catch (Throwable e) {
      nextRecordIndex = Integer.MAX_VALUE;
      scheduleCleanup();
      throw e;
    }
  }

  @Override
  public @Nullable String getTraceId() {
    if (traceIdSource != null) {
      return traceIdSource.getTraceId();
    }
    return traceId != null || threadContext == null ? traceId : threadContext.getTraceId();
  }

  @Override
  public boolean hasNestedRejection() {
    return hasNestedRejection
        || (threadContext != null && threadContext.rejectionCount != rejectionCountAtStart);
  }

  /**
   * Removes a call from its thread after an internal error at any step, and queues it for cleanup.
   * This needs less stack than admission did, so it also works after a {@link StackOverflowError}.
   */
  @Override
  public void scheduleCleanup() {
    if (threadContext != null) {
      threadContext.discardCall(callDepth);
      threadContext = null;
    }
    PermitCleanupQueue.add(this);
  }

  /**
   * For a {@link DetachedCall} whose end failed with an internal error, before or after it was
   * marked as ended.
   */
  void scheduleDetachedCleanup(boolean isMarkedEnded) {
    if (isMarkedEnded) {
      detachedCall = null;
    }
    PermitCleanupQueue.add(this);
  }

  /**
   * Releases what the call still holds. Also wakes the queue heads, since the internal error may
   * have lost a wake-up.
   */
  public void releaseLeakedPermits() {
    DetachedCall detached = detachedCall;
    if (detached != null && !detached.tryMarkEnded()) {
      return;
    }
    detachedCall = null;
    if (waiter != null) {
      waiter.leaveQueue();
    }
    abandon();
    for (GuardBinding binding : chain.bindings) {
      binding.guard.waitQueue.wakeAllHeads();
    }
  }

  void popFromThread() {
    if (threadContext != null) {
      threadContext.popCall(callDepth);
    }
  }

  /** Removes the call from its thread, so that any thread can end it later. */
  public DetachedCall detach() {
    try {
      detachFromThread();
      DetachedCall detached = new DetachedCall(this);
      detachedCall = detached;
      return detached;
    } catch (Throwable e) {
      scheduleCleanup();
      throw e;
    }
  }

  public void detachFromThread() {
    hasNestedRejection = hasNestedRejection();
    if (threadContext != null) {
      traceId = chain.readsTraceId && traceIdSource == null ? getTraceId() : null;
      threadContext.discardCall(callDepth);
      threadContext = null;
    }
  }
}
