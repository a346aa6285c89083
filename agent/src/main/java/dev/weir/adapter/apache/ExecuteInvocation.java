package dev.weir.adapter.apache;

import dev.weir.engine.Engine;
import dev.weir.engine.context.ThreadContext;
import dev.weir.engine.execution.Execution;
import dev.weir.engine.http.HttpCallAttributes;
import dev.weir.engine.http.OutboundTarget;
import dev.weir.weave.ProceedingJoinPoint;
import org.jspecify.annotations.Nullable;

/** One application call of a client's woven {@code execute} method. */
public final class ExecuteInvocation {
  final Engine engine;
  final ApacheAdapter adapter;
  public final Object client;
  public final @Nullable Object[] arguments;
  private final ProceedingJoinPoint joinPoint;

  /** Null until it is linked. */
  ProceedingJoinPoint.@Nullable OriginalMethodInvoker originalMethod;

  ExecuteInvocation(
      Engine engine,
      ApacheAdapter adapter,
      Object client,
      @Nullable Object[] arguments,
      ProceedingJoinPoint joinPoint) {
    this.engine = engine;
    this.adapter = adapter;
    this.client = client;
    this.arguments = arguments;
    this.joinPoint = joinPoint;
  }

  /** Returns the library class that declares the woven method. */
  public Class<?> getClientClass() {
    return joinPoint.getDeclaringClass();
  }

  /** Returns the execution for {@code request}, or null if the call is not to be guarded. */
  public @Nullable Execution createExecution(ApacheRequestView request)
      throws ReflectiveOperationException {
    Execution execution =
        Execution.of(
            engine,
            OutboundTarget.matchRequest(engine.getRules(), request),
            new HttpCallAttributes(ThreadContext.current(), request));
    if (execution != null) {
      linkOriginalMethod();
    }
    return execution;
  }

  /**
   * Called before an execution begins, so that a linkage failure is an internal error and the call
   * proceeds unguarded.
   */
  ProceedingJoinPoint.OriginalMethodInvoker linkOriginalMethod()
      throws ReflectiveOperationException {
    originalMethod = joinPoint.linkInvoker(false);
    return originalMethod;
  }

  /** Invokes the original method. Its join points on this thread report to {@code attemptState}. */
  public @Nullable Object proceed(
      @Nullable ApacheAttemptState attemptState, @Nullable Object... methodArguments)
      throws Throwable {
    ApacheAttemptState outerState = ApacheAttemptState.swapCurrent(attemptState);
    try {
      return linkOriginalMethod().call(client, methodArguments);
    } finally {
      ApacheAttemptState.swapCurrent(outerState);
    }
  }
}
