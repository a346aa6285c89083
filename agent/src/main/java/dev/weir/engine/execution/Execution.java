package dev.weir.engine.execution;

import dev.weir.engine.Engine;
import dev.weir.engine.admission.CallPermits;
import dev.weir.engine.admission.DetachedCall;
import dev.weir.engine.admission.Rejection;
import dev.weir.engine.context.Deadline;
import dev.weir.engine.context.RequestContext;
import dev.weir.engine.context.ThreadContext;
import dev.weir.engine.metrics.PolicyEvent;
import dev.weir.engine.plan.ActiveRule;
import dev.weir.engine.plan.CallAttributes;
import dev.weir.engine.plan.CallRequest;
import dev.weir.engine.plan.GuardChain;
import dev.weir.engine.plan.RejectionExceptions;
import dev.weir.guard.CallOutcome;
import dev.weir.guard.Permit;
import dev.weir.rule.FallbackSpec;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The execution of one call through {@code fallback(retry(guards, timeout(fault, the call)))}.
 * Every decision is made here, in its {@link RetryState} or by {@link FallbackPolicy}; {@link
 * BlockingExecutionDriver} and {@link AsyncExecutionDriver} only implement the waits between
 * decisions. Only one thread uses it at a time.
 */
public final class Execution implements Permit.Origin {

  public final Engine engine;
  public final @Nullable ActiveRule retryRule;
  public final @Nullable ActiveRule fallbackRule;
  public final CallSafety safety;
  final RequestContext context;
  final GuardChain chain;
  final TimeLimiter timeLimiter;
  private final @Nullable RetryState retryState;

  private @Nullable String traceId;

  /** The request, until it is searched for a trace id. Few calls need one. */
  private @Nullable CallRequest untracedRequest;

  private @Nullable GuardedOperation operation;
  private @Nullable BlockingExecutionDriver blockingDriver;

  private boolean wasRejected;
  private boolean hasNestedRejection;
  private @Nullable ExecutionResult lastResult;

  /** The latest attempt's permits, until its result is recorded. */
  @Nullable CallPermits pendingPermits;

  @Nullable InvocationRecord invocationRecord;

  /**
   * The number of invocations of the instrumented method that {@link #getLastResult} accounts for.
   */
  int recordedInvocationCount;

  private Execution(
      Engine engine, GuardChain chain, CallAttributes attributes, ThreadContext threadContext) {
    this.engine = engine;
    this.chain = chain;
    retryRule = chain.policies.findRetryRule(attributes);
    fallbackRule = chain.policies.findFallbackRule(attributes);
    safety = new CallSafety(chain, threadContext, retryRule != null || fallbackRule != null);
    retryState =
        retryRule == null ? null : new RetryState(engine, retryRule, threadContext.retryScope);
    context =
        RequestContext.captureForExecution(
            threadContext, chain, attributes, safety.scope, retryState);
    timeLimiter = new TimeLimiter(chain.policies, context);
    traceId = context.getTraceId();
    untracedRequest = attributes.getRequest();
  }

  /**
   * Captures all that the call needs from this thread, so that it can run on any thread. Returns
   * null if no rule and no enclosing call applies, in which case the caller must invoke the call
   * itself.
   */
  public static @Nullable Execution of(
      Engine engine, GuardChain matchedChain, CallAttributes attributes) {
    ThreadContext threadContext = ThreadContext.current();
    GuardChain chain = threadContext.getApplicableChain(matchedChain, attributes);
    CallRequest request = attributes.getRequest();
    boolean isNeededByEnclosingCall =
        !matchedChain.isReentrant
            && (request == null
                ? threadContext.hasTimeLimit()
                : threadContext.needsExecution(request));
    if (!chain.isEmpty() || isNeededByEnclosingCall) {
      return new Execution(engine, chain, attributes, threadContext);
    }
    if (request != null) {
      threadContext.recordRequest(request);
    }
    return null;
  }

  /** Whether a rule on the call itself has {@code read-only = true}. */
  public boolean hasReadOnlyRule() {
    return chain.policies.isReadOnly;
  }

  /** Whether a timeout, a retry or a fallback depends on the call's result. */
  public boolean dependsOnResult() {
    return chain.policies.timeoutRule != null || retryRule != null || fallbackRule != null;
  }

  /**
   * Runs the call on this thread. If this throws an internal error, the {@link InvocationRecord}
   * holds the result.
   */
  public ExecutionResult run(GuardedOperation guardedOperation) {
    initialize(guardedOperation, true);
    blockingDriver = new BlockingExecutionDriver(this);
    return blockingDriver.run();
  }

  /** Continues a call whose result was {@link ExecutionResult#UNFINISHED}. */
  public ExecutionResult resume() {
    return Objects.requireNonNull(blockingDriver).run();
  }

  /**
   * Releases an unfinished call's permits with an unknown outcome. The call may still be resumed.
   */
  public void releasePermits() {
    if (blockingDriver != null) {
      blockingDriver.releasePermits();
    }
  }

  /** Ends an unfinished call with an unknown outcome. */
  public void abandon() {
    Objects.requireNonNull(blockingDriver).abandon();
  }

  /**
   * Starts an asynchronous call, and blocks only for {@link GuardedOperation#needsCallerThread} or
   * in a transaction. The result's value is the future for the application, unless the call threw
   * synchronously and no fallback applies.
   */
  public ExecutionResult startAsync(GuardedOperation guardedOperation) {
    // Once this returns, the app may change its request.
    readTraceId();
    initialize(guardedOperation, false);
    return new AsyncExecutionDriver(this).start();
  }

  private void initialize(GuardedOperation guardedOperation, boolean isBlocking) {
    operation = guardedOperation;
    invocationRecord = guardedOperation.getInvocationRecord();
    timeLimiter.resolve(guardedOperation, isBlocking);
    guardedOperation.attachExecution(this);
    if (retryState != null) {
      retryState.countCall();
    }
  }

  /**
   * Returns the trace id from the call's own headers, or else from those of the inbound request.
   */
  @Override
  public @Nullable String getTraceId() {
    readTraceId();
    return traceId;
  }

  private void readTraceId() {
    String requestTraceId = untracedRequest == null ? null : untracedRequest.extractTraceId();
    traceId = requestTraceId != null ? requestTraceId : traceId;
    untracedRequest = null;
  }

  GuardedOperation getOperation() {
    return Objects.requireNonNull(operation);
  }

  @Nullable ExecutionResult getLastResult() {
    return lastResult;
  }

  /** Ends the call, and returns true, if the method that encloses it has timed out. */
  boolean failIfMethodTimedOut() {
    String message = timeLimiter.describeExpiredMethodTimeout();
    if (message == null) {
      return false;
    }
    ThreadContext.current().recordMethodAbortedByTimeout();
    if (lastResult == null) {
      lastResult =
          ExecutionResult.ofNotInvoked(getOperation().createTimeoutException(message, null));
    }
    return true;
  }

  /** Returns a rejection if an enforced deadline has expired, or else null. */
  @Nullable Rejection checkDeadline() {
    Deadline deadline = timeLimiter.findExpiredDeadline();
    if (deadline == null) {
      return null;
    }
    Rejection rejection = Rejection.createAndCount(deadline, getTraceId());
    return deadline.isEnforced() ? rejection : null;
  }

  /** Creates the permits for the next attempt, without acquiring them. */
  CallPermits createAttemptPermits() {
    CallPermits call = new CallPermits(ThreadContext.current().stripeIndex);
    call.begin(chain.isOutdated() ? chain.toCurrentVersion() : chain);
    call.deadline = timeLimiter.getWaitLimit();
    call.traceIdSource = this;
    pendingPermits = call;
    return call;
  }

  /**
   * Records a rejection. After a first attempt the application gets that attempt's result instead,
   * since a rejection would wrongly imply that nothing was sent.
   */
  void recordRejection(Rejection rejection) {
    if (lastResult == null) {
      wasRejected = true;
      lastResult =
          ExecutionResult.ofNotInvoked(
              RejectionExceptions.register(
                  getOperation().createRejectionException(rejection.getMessage())));
    } else if (retryState != null) {
      retryState.suppressOuterRetries();
    }
  }

  /** Starts an admitted attempt. The previous result is not discarded until this point. */
  Attempt startAttempt() {
    discardLastResult();
    if (retryState != null) {
      retryState.countAttempt();
    }
    return timeLimiter.createAttempt(engine);
  }

  void discardLastResult() {
    ExecutionResult result = lastResult;
    if (result != null && result.value != null) {
      lastResult =
          ExecutionResult.ofNotInvoked(
              getOperation().createRejectionException("the response was discarded for a retry"));
      getOperation().discard(result.value);
    }
  }

  InjectedFault sampleInjectedFault() {
    return InjectedFault.of(chain.policies.sampleFaultRule());
  }

  /** Records the result of {@code attempt}, and releases its permits. */
  void recordAttemptResult(CallPermits call, Attempt attempt, ExecutionResult rawResult) {
    lastResult = rawResult;
    recordedInvocationCount = invocationRecord == null ? 0 : invocationRecord.invocationCount;
    DetachedCall detachedCall = call.detach();
    ExecutionResult result = timeLimiter.interpretResult(getOperation(), attempt, rawResult);
    lastResult = result;
    getOperation().onAttemptEnd(result);
    hasNestedRejection = call.hasNestedRejection();
    if (getOperation().isCancelled()
        && !result.timedOut
        && !getOperation().isCancelledByTimeout()) {
      detachedCall.abandon();
    } else if (result.timedOut) {
      detachedCall.endWithOutcome(
          timeLimiter.countsAsFailure(attempt) ? CallOutcome.FAILURE : CallOutcome.UNKNOWN);
    } else if (result.value == null
        || !getOperation().tryTakeOwnership(detachedCall, result.value)) {
      detachedCall.end(result.response, result.thrown);
    }
    pendingPermits = null;
  }

  /** Returns the delay before the next attempt, or {@link RetryState#NO_RETRY}. */
  long computeRetryDelayNanos() {
    return hasNestedRejection || retryState == null
        ? RetryState.NO_RETRY
        : retryState.computeRetryDelayNanos(
            Objects.requireNonNull(lastResult),
            getOperation(),
            safety,
            timeLimiter.getRetryLimit());
  }

  /**
   * Returns the attempt to pass to {@link OperationInvoker#invokeFallback}, or null if the last
   * result is final.
   */
  @Nullable Attempt startFallbackAttempt() {
    FallbackSpec fallback =
        fallbackRule == null ? null : fallbackRule.rule.executionPolicy.fallback;
    if (fallbackRule == null
        || fallback == null
        || !FallbackPolicy.isApplicable(this, fallbackRule, fallback, wasRejected)) {
      return null;
    }
    discardLastResult();
    fallbackRule.state.countEvent(PolicyEvent.FALLBACK);
    return fallback.makesRemoteCall() ? timeLimiter.createAttempt(engine) : new Attempt(engine);
  }

  void recordFallbackResult(Attempt attempt, ExecutionResult rawResult) {
    lastResult = rawResult;
    recordedInvocationCount = invocationRecord == null ? 0 : invocationRecord.invocationCount;
    if (attempt.timeoutNanos > 0) {
      lastResult = timeLimiter.interpretResult(getOperation(), attempt, rawResult);
    }
    FallbackSpec fallback =
        fallbackRule == null ? null : fallbackRule.rule.executionPolicy.fallback;
    if (fallback != null && fallback.makesRemoteCall()) {
      getOperation().onAttemptEnd(lastResult);
    }
  }

  /** Call it when the result is final and no attempt is running. */
  void end() {
    getOperation().onCallEnd();
    safety.end();
  }

  /** If the call was rejected, reports that to the enclosing calls on this thread. */
  void propagateRejection() {
    if (wasRejected) {
      ThreadContext.current().rejectionCount++;
    }
  }
}
