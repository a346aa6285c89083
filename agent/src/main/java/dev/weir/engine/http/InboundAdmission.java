package dev.weir.engine.http;

import dev.weir.engine.admission.CallPermits;
import dev.weir.engine.admission.Rejection;
import dev.weir.engine.admission.ThreadParking;
import dev.weir.engine.context.Deadline;
import dev.weir.engine.context.TaskContext;
import dev.weir.engine.context.ThreadContext;
import dev.weir.engine.context.WriteScope;
import dev.weir.engine.execution.CallSafety;
import dev.weir.engine.execution.InjectedFault;
import dev.weir.engine.metrics.PolicyEvent;
import dev.weir.engine.metrics.SkipReason;
import dev.weir.engine.metrics.SkippedAction;
import dev.weir.engine.plan.ActiveRule;
import dev.weir.engine.plan.ActiveRuleSet;
import dev.weir.engine.plan.CallAttributes;
import dev.weir.engine.plan.ExecutionPolicies;
import dev.weir.engine.plan.GuardChain;
import dev.weir.guard.CallOutcome;
import dev.weir.rule.FallbackSpec;
import dev.weir.rule.StaticResponse;
import java.util.Locale;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Applies the rules to one inbound request: admission, a deadline, and possibly an injected fault.
 * It may block the thread; see {@link AsyncInboundAdmission} for an event loop.
 */
public final class InboundAdmission {
  private final ThreadContext threadContext;
  private final HttpRequestView request;
  private final @Nullable Deadline outerDeadline;
  private final @Nullable WriteScope outerScope;

  /** Null unless the request's writes are tracked. */
  private @Nullable WriteScope scope;

  private @Nullable TaskContext outerTask;

  /** Set once the request is admitted under some rule. */
  public @Nullable CallPermits call;

  /** Set if the request was rejected. */
  public @Nullable Rejection rejection;

  /** The response to a rejected request, if a rule defines one. */
  public @Nullable StaticResponse fallbackResponse;

  /** Whether an injected fault has failed the request. Its call has then ended. */
  public boolean hasInjectedFailure;

  public InboundAdmission(ThreadContext threadContext, HttpRequestView request) {
    this.threadContext = threadContext;
    this.request = request;
    outerDeadline = threadContext.deadline;
    outerScope = threadContext.writeScope;
  }

  /**
   * Makes this the thread's inbound request, until {@link #exit}.
   *
   * @param isFirstDispatch false for a further dispatch of a request that the rules were already
   *     applied to
   */
  public void enter(ActiveRuleSet rules, boolean isFirstDispatch) {
    threadContext.inboundRequest = new InboundHttpRequest(request, rules.ruleSet);
    GuardChain matchedChain =
        isFirstDispatch ? InboundTarget.matchRequest(rules, request) : GuardChain.EMPTY;
    CallAttributes attributes = new HttpCallAttributes(threadContext, request);
    CallPermits openedCall =
        matchedChain.isEmpty() ? null : CallPermits.open(threadContext, matchedChain, attributes);
    if (openedCall == null) {
      if (rules.tracksWrites()) {
        openScope(ExecutionPolicies.NONE);
      }
      return;
    }
    // From here on the exit advice closes the call, whatever happens.
    call = openedCall;
    ExecutionPolicies policies = openedCall.chain.policies;
    if (rules.tracksWrites()) {
      WriteScope writeScope = openScope(policies);
      threadContext.deadline = startDeadlines(policies, rules, request, writeScope, outerDeadline);
    }
    call = null;
    rejection = openedCall.admit(attributes);
    if (rejection != null) {
      fallbackResponse =
          selectFallback(
              policies.findFallbackRule(attributes), policies.isReadOnly || request.isRead());
      return;
    }
    call = openedCall;
    InjectedFault injectedFault = InjectedFault.of(policies.sampleFaultRule());
    if (injectedFault.delayNanos > 0) {
      ThreadParking.parkFor(injectedFault.delayNanos, null);
    }
    if (injectedFault.errorMessage != null) {
      call = null;
      hasInjectedFailure = true;
      openedCall.detach().endWithOutcome(CallOutcome.FAILURE);
    }
  }

  private WriteScope openScope(ExecutionPolicies policies) {
    WriteScope openedScope = WriteScope.forInboundRequest(outerScope, policies);
    outerTask = TaskContext.swap(TaskContext.forOwner(openedScope));
    scope = openedScope;
    threadContext.writeScope = openedScope;
    return openedScope;
  }

  /** Starts the deadlines of {@code policies}, which the request's deadline header may shorten. */
  static @Nullable Deadline startDeadlines(
      ExecutionPolicies policies,
      ActiveRuleSet rules,
      HttpRequestView request,
      WriteScope writeScope,
      @Nullable Deadline outer) {
    return policies.hasDeadline()
        ? Deadline.startAll(
            policies,
            getClientTimeoutNanos(request, rules.ruleSet.deadlineHeader),
            writeScope,
            outer)
        : outer;
  }

  private static long getClientTimeoutNanos(HttpRequestView request, @Nullable String headerName) {
    String value =
        headerName == null ? null : request.getFirstHeader(headerName.toLowerCase(Locale.ROOT));
    long millis = value == null ? -1 : HttpRequestView.parseNonNegativeInteger(value);
    return millis < 0 ? Long.MAX_VALUE : TimeUnit.MILLISECONDS.toNanos(millis);
  }

  /** Returns and counts the response of {@code rule} to a rejected request, if it may send one. */
  static @Nullable StaticResponse selectFallback(@Nullable ActiveRule rule, boolean isRead) {
    if (rule == null || !(rule.rule.executionPolicy.fallback instanceof FallbackSpec.Response)) {
      return null;
    }
    FallbackSpec.Response spec = (FallbackSpec.Response) rule.rule.executionPolicy.fallback;
    SkipReason reason = spec.reportsFailure() || isRead ? null : SkipReason.WRITE_REQUEST;
    if (!CallSafety.isAllowed(rule, SkippedAction.FALLBACK, reason, spec.appliesToWrites)) {
      return null;
    }
    rule.state.countEvent(PolicyEvent.FALLBACK);
    return spec.response;
  }

  public void exit() {
    threadContext.inboundRequest = null;
    threadContext.deadline = outerDeadline;
    threadContext.writeScope = outerScope;
    if (scope != null) {
      scope.end();
      TaskContext.swap(outerTask);
    }
  }
}
