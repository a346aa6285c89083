package dev.weir.engine.http;

import dev.weir.engine.Engine;
import dev.weir.engine.admission.AsyncPermitWaiter;
import dev.weir.engine.admission.CallPermits;
import dev.weir.engine.admission.DetachedCall;
import dev.weir.engine.admission.RateLimitStatus;
import dev.weir.engine.admission.Rejection;
import dev.weir.engine.context.RequestContext;
import dev.weir.engine.context.ThreadContext;
import dev.weir.engine.context.WriteScope;
import dev.weir.engine.execution.InjectedFault;
import dev.weir.engine.plan.ActiveRule;
import dev.weir.engine.plan.ActiveRuleSet;
import dev.weir.engine.plan.CallAttributes;
import dev.weir.engine.plan.ExecutionPolicies;
import dev.weir.engine.plan.GuardChain;
import dev.weir.event.InternalErrors;
import dev.weir.guard.CallOutcome;
import dev.weir.rule.StaticResponse;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * The non-blocking form of {@link InboundAdmission}. A wait for permits, for Redis or for an
 * injected delay holds no thread, and the request then resumes on the caller's executor. After an
 * internal error the request is admitted.
 *
 * <p>Call {@link #start} once. When the request is decided, either respond to {@link #getRejection}
 * or {@link #hasInjectedFailure}, or run the handler in {@link #getContext}. In every case, finish
 * with {@link #end} or {@link #cancel}, from any thread.
 */
public final class AsyncInboundAdmission {
  private final Engine engine;
  private final Executor resumeExecutor;
  private final Runnable resumeAction;

  /** Set once a waiting request has resumed, or after an internal error. No further step runs. */
  private final AtomicBoolean isDecided = new AtomicBoolean();

  private volatile RequestContext context = RequestContext.EMPTY;
  private volatile @Nullable AsyncPermitWaiter permitWaiter;
  private volatile @Nullable DetachedCall admittedCall;
  private volatile boolean hasEnded;

  // Each step publishes these to the next through the scheduler or the executor.
  private @Nullable CallPermits permits;
  private @Nullable ActiveRule fallbackRule;
  private boolean isRead;
  private @Nullable Rejection rejection;
  private @Nullable StaticResponse fallbackResponse;
  private @Nullable RateLimitStatus rateLimitStatus;
  private boolean hasInjectedFailure;

  /**
   * @param resumeExecutor called on the scheduler's thread, so it must not block or run its task
   *     there. If it rejects the task, the request is cancelled.
   * @param resumeAction runs in {@code resumeExecutor}, with {@link #getContext} current, if {@link
   *     #start} has returned false and the request has not been cancelled
   */
  public AsyncInboundAdmission(Engine engine, Executor resumeExecutor, Runnable resumeAction) {
    this.engine = engine;
    this.resumeExecutor = resumeExecutor;
    this.resumeAction = resumeAction;
  }

  /**
   * Returns true if the request is decided already, or false if it will resume later. It keeps no
   * reference to {@code request}.
   */
  public boolean start(HttpRequestView request) {
    try {
      // The server's thread may be inside another request, from which nothing is inherited.
      RequestContext.Scope scope = RequestContext.EMPTY.makeCurrent();
      try {
        return admit(request, engine.getRules());
      } finally {
        scope.close();
      }
    } catch (RuntimeException | Error e) {
      return recover(e);
    }
  }

  /** Returns false if a later step will decide. */
  private boolean admit(HttpRequestView request, ActiveRuleSet rules) {
    ThreadContext threadContext = ThreadContext.current();
    threadContext.inboundRequest = new InboundHttpRequest(request, rules.ruleSet);
    CallAttributes attributes = new HttpCallAttributes(threadContext, request);
    GuardChain chain =
        threadContext.getApplicableChain(InboundTarget.matchRequest(rules, request), attributes);
    ExecutionPolicies policies = chain.policies;
    if (rules.tracksWrites()) {
      WriteScope writeScope = WriteScope.forInboundRequest(null, policies);
      threadContext.writeScope = writeScope;
      threadContext.deadline =
          InboundAdmission.startDeadlines(policies, rules, request, writeScope, null);
    }
    context = RequestContext.capture(rules);
    if (chain.isEmpty()) {
      return true;
    }
    CallPermits call = new CallPermits(threadContext.stripeIndex);
    call.begin(chain);
    call.traceIdSource = context;
    permits = call;
    if (call.tryAdmit(attributes)) {
      return applyDecision(call, policies, null);
    }
    fallbackRule = policies.findFallbackRule(attributes);
    isRead = policies.isReadOnly || request.isRead();
    AsyncPermitWaiter waiter =
        new AsyncPermitWaiter(
            engine.scheduler,
            this::runWithRecovery,
            deferredRejection -> {
              if (applyDecision(call, policies, deferredRejection)) {
                resume();
              }
            });
    permitWaiter = waiter;
    Rejection immediateRejection = waiter.enqueue(call, attributes);
    return immediateRejection != null && applyDecision(call, policies, immediateRejection);
  }

  /** Returns false if the request has been cancelled, or must wait for an injected delay. */
  private boolean applyDecision(
      CallPermits call, ExecutionPolicies policies, @Nullable Rejection guardRejection) {
    if (hasEnded) {
      call.rollBackPermits(0);
      return false;
    }
    if (guardRejection != null) {
      rejection = guardRejection;
      fallbackResponse = InboundAdmission.selectFallback(fallbackRule, isRead);
      rateLimitStatus = guardRejection.getRateLimitStatus();
      return true;
    }
    rateLimitStatus = call.getRateLimitStatus();
    DetachedCall detachedCall = call.detach();
    admittedCall = detachedCall;
    // Read again after the write above, so that either this thread or cancel releases the permits.
    if (hasEnded) {
      detachedCall.abandon();
      return false;
    }
    InjectedFault fault = InjectedFault.of(policies.sampleFaultRule());
    if (fault.delayNanos == 0) {
      injectFailure(fault, detachedCall);
      return true;
    }
    Runnable delayedStep =
        () -> {
          injectFailure(fault, detachedCall);
          resume();
        };
    engine.scheduler.schedule(fault.delayNanos, () -> runWithRecovery(delayedStep));
    return false;
  }

  private void injectFailure(InjectedFault fault, DetachedCall detachedCall) {
    if (fault.errorMessage != null) {
      hasInjectedFailure = true;
      detachedCall.endWithOutcome(CallOutcome.FAILURE);
    }
  }

  private void runWithRecovery(Runnable step) {
    try {
      if (!isDecided.get()) {
        step.run();
      }
    } catch (RuntimeException | Error e) {
      if (recover(e)) {
        submitResumeAction();
      }
    }
  }

  /** Stops guarding the request. Returns whether the caller must let it continue. */
  private boolean recover(Throwable internalError) {
    boolean wasUndecided = isDecided.compareAndSet(false, true);
    if (permits != null) {
      permits.scheduleCleanup();
    }
    InternalErrors.report("admitting a request", internalError);
    return wasUndecided;
  }

  private void resume() {
    if (isDecided.compareAndSet(false, true)) {
      submitResumeAction();
    }
  }

  private void submitResumeAction() {
    try {
      resumeExecutor.execute(this::runResumeAction);
    } catch (RejectedExecutionException e) {
      // The server is shutting down.
      cancel();
    }
  }

  private void runResumeAction() {
    if (hasEnded) {
      return;
    }
    RequestContext.Scope scope = context.makeCurrent();
    try {
      resumeAction.run();
    } finally {
      scope.close();
    }
  }

  /** Returns the context to make current wherever the request's handler runs. */
  public RequestContext getContext() {
    return context;
  }

  /** Returns null unless the request was rejected. */
  public @Nullable Rejection getRejection() {
    return rejection;
  }

  /** Returns the response to a rejected request, if a rule defines one. */
  public @Nullable StaticResponse getFallbackResponse() {
    return fallbackResponse;
  }

  /** Returns the values of the {@code X-RateLimit} headers, or null if no rule enables them. */
  public @Nullable RateLimitStatus getRateLimitStatus() {
    return rateLimitStatus;
  }

  public boolean hasInjectedFailure() {
    return hasInjectedFailure;
  }

  /** Ends a decided request with its response or its exception. */
  public void end(@Nullable HttpResponseView response, @Nullable Throwable thrown) {
    DetachedCall call = admittedCall;
    if (call != null) {
      call.end(response, thrown);
    }
    markEnded();
  }

  /** Ends the request with an unknown outcome, even while it waits, as after a disconnect. */
  public void cancel() {
    markEnded();
    AsyncPermitWaiter waiter = permitWaiter;
    if (waiter != null) {
      waiter.cancel();
    }
    DetachedCall call = admittedCall;
    if (call != null) {
      call.abandon();
    }
  }

  private void markEnded() {
    hasEnded = true;
    WriteScope writeScope = context.writeScope;
    if (writeScope != null) {
      writeScope.end();
    }
  }
}
