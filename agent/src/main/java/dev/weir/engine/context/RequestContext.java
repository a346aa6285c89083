package dev.weir.engine.context;

import dev.weir.engine.plan.ActiveRuleSet;
import dev.weir.engine.plan.CallAttributes;
import dev.weir.engine.plan.GuardChain;
import dev.weir.engine.plan.InboundRequest;
import dev.weir.engine.plan.KeyValues;
import dev.weir.engine.plan.KeyValuesSnapshot;
import dev.weir.guard.Permit;
import java.util.Collections;
import org.jspecify.annotations.Nullable;

/**
 * The context in which a request's calls run: its time limits, copied keys, trace id and record of
 * writes. It is captured on one thread and can be made current on any other. It holds copies, never
 * a server's request object, which the server may recycle. Immutable.
 */
public final class RequestContext implements Permit.Origin {
  /** The context of a thread that is outside any request or call. */
  public static final RequestContext EMPTY =
      new RequestContext(null, CallAttributes.EMPTY, null, null, null, null, null);

  /** A copy of the inbound request, or null if this context carries none. */
  private final @Nullable InboundRequest inboundRequest;

  /** The keys of the call, if this context was captured for an execution. */
  public final KeyValues keys;

  private final @Nullable String traceId;

  public final @Nullable Deadline deadline;

  /** The timeouts of the enclosing methods. */
  public final @Nullable Deadline methodTimeout;

  /** Null unless writes are tracked. */
  public final @Nullable WriteScope writeScope;

  public final @Nullable RetryScope retryScope;

  private RequestContext(
      @Nullable InboundRequest inboundRequest,
      KeyValues keys,
      @Nullable String traceId,
      @Nullable Deadline deadline,
      @Nullable Deadline methodTimeout,
      @Nullable WriteScope writeScope,
      @Nullable RetryScope retryScope) {
    this.inboundRequest = inboundRequest;
    this.keys = keys;
    this.traceId = traceId;
    this.deadline = deadline;
    this.methodTimeout = methodTimeout;
    this.writeScope = writeScope;
    this.retryScope = retryScope;
  }

  /** Captures this thread's context, with the keys that {@code rules} read from its request. */
  public static RequestContext capture(ActiveRuleSet rules) {
    ThreadContext source = ThreadContext.current();
    return new RequestContext(
        source.inboundRequest == null
            ? null
            : source.inboundRequest.createCopy(rules.getInboundKeys()),
        CallAttributes.EMPTY,
        source.getTraceId(),
        source.deadline,
        source.methodTimeout,
        source.writeScope,
        source.retryScope);
  }

  /**
   * Captures this thread's context for an outbound call that another thread will start, or returns
   * null if this thread is outside any request or call. No later write suspends the time limits,
   * since that write may be the queued call itself.
   */
  public static @Nullable RequestContext captureForQueuedCall(ThreadContext source) {
    if (source.inboundRequest == null && source.writeScope == null && source.retryScope == null) {
      return null;
    }
    return new RequestContext(
        source.inboundRequest == null
            ? null
            : source.inboundRequest.createCopy(Collections.emptyList()),
        CallAttributes.EMPTY,
        source.getTraceId(),
        source.deadline == null ? null : source.deadline.copyForHandOff(),
        source.methodTimeout == null ? null : source.methodTimeout.copyForHandOff(),
        source.writeScope,
        source.retryScope);
  }

  /**
   * Captures the context in which the attempts of one call run, on whichever thread. It starts the
   * deadlines of {@code chain}, and copies only the keys of {@code chain} and the trace id.
   *
   * @param writeScope the scope of the calls nested in this one
   * @param retryScope the call's own scope, or null if it has no {@code retry}
   */
  public static RequestContext captureForExecution(
      ThreadContext source,
      GuardChain chain,
      KeyValues callKeys,
      @Nullable WriteScope writeScope,
      @Nullable RetryScope retryScope) {
    return new RequestContext(
        null,
        chain.isKeyed ? new KeyValuesSnapshot(chain, callKeys) : CallAttributes.EMPTY,
        source.getTraceId(),
        writeScope == null
            ? source.deadline
            : Deadline.startAll(chain.policies, Long.MAX_VALUE, writeScope, source.deadline),
        source.methodTimeout,
        writeScope,
        retryScope != null ? retryScope : source.retryScope);
  }

  /** Returns the trace id of the inbound request. */
  @Override
  public @Nullable String getTraceId() {
    return traceId;
  }

  /** Replaces this thread's context with this one, until the returned scope is closed. */
  public Scope makeCurrent() {
    ThreadContext target = ThreadContext.current();
    Scope scope = new Scope(target);
    scope.outerTask =
        TaskContext.swap(writeScope == null ? null : TaskContext.forOwner(writeScope));
    target.inboundRequest = inboundRequest;
    target.deadline = deadline;
    target.methodTimeout = methodTimeout;
    target.writeScope = writeScope;
    target.retryScope = retryScope;
    return scope;
  }

  /** Restores the previous context. Close it on the thread that opened it, innermost first. */
  public static final class Scope implements AutoCloseable {
    private final ThreadContext threadContext;
    private final @Nullable InboundRequest outerRequest;
    private final @Nullable Deadline outerDeadline;
    private final @Nullable Deadline outerTimeout;
    private final @Nullable WriteScope outerWriteScope;
    private final @Nullable RetryScope outerRetryScope;
    @Nullable TaskContext outerTask;

    Scope(ThreadContext threadContext) {
      this.threadContext = threadContext;
      outerRequest = threadContext.inboundRequest;
      outerDeadline = threadContext.deadline;
      outerTimeout = threadContext.methodTimeout;
      outerWriteScope = threadContext.writeScope;
      outerRetryScope = threadContext.retryScope;
    }

    @Override
    public void close() {
      threadContext.inboundRequest = outerRequest;
      threadContext.deadline = outerDeadline;
      threadContext.methodTimeout = outerTimeout;
      threadContext.writeScope = outerWriteScope;
      threadContext.retryScope = outerRetryScope;
      TaskContext.swap(outerTask);
    }
  }
}
