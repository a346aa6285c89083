package dev.weir.engine.http;

import dev.weir.engine.Engine;
import dev.weir.engine.context.RequestContext;
import dev.weir.engine.context.ThreadContext;
import dev.weir.engine.execution.Execution;
import dev.weir.engine.plan.GuardChain;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * An HTTP call that was submitted to a client which decides on another thread what it will send.
 */
public final class QueuedHttpCall {
  private final RequestContext context;
  private final AtomicBoolean hasPendingWrite = new AtomicBoolean();

  private QueuedHttpCall(RequestContext context) {
    this.context = context;
  }

  /**
   * Captures this thread's context, or returns null if it is outside any request or call. If the
   * request is a write, it is pending in the thread's request and methods until {@link
   * #endPendingWrite}.
   */
  public static @Nullable QueuedHttpCall capture(
      Engine engine, Supplier<HttpRequestView> queuedRequest) {
    ThreadContext threadContext = ThreadContext.current();
    RequestContext context = RequestContext.captureForQueuedCall(threadContext);
    if (context == null) {
      return null;
    }
    QueuedHttpCall call = new QueuedHttpCall(context);
    if (context.writeScope != null && isWrite(engine, threadContext, queuedRequest.get())) {
      context.writeScope.beginPendingWrite();
      call.hasPendingWrite.set(true);
    }
    return call;
  }

  private static boolean isWrite(
      Engine engine, ThreadContext threadContext, HttpRequestView request) {
    if (request.isRead() || threadContext.isReadOnly()) {
      return false;
    }
    GuardChain matchedChain = OutboundTarget.matchRequest(engine.getRules(), request);
    return !threadContext.getApplicableChain(
            matchedChain, new HttpCallAttributes(threadContext, request))
        .policies
        .isReadOnly;
  }

  /**
   * Call it once the execution from {@link #createExecution} has ended and recorded what it sent.
   */
  public void endPendingWrite() {
    if (context.writeScope != null && hasPendingWrite.getAndSet(false)) {
      context.writeScope.endPendingWrite(false);
    }
  }

  /** Calls {@link Execution#of} in the context of the thread that submitted the call. */
  public @Nullable Execution createExecution(Engine engine, HttpRequestView request) {
    RequestContext.Scope scope = context.makeCurrent();
    try {
      return Execution.of(
          engine,
          OutboundTarget.matchRequest(engine.getRules(), request),
          new HttpCallAttributes(ThreadContext.current(), request));
    } finally {
      scope.close();
    }
  }
}
