package dev.weir.adapter.okhttp;

import dev.weir.engine.execution.ExecutionResult;
import dev.weir.weave.ProceedingJoinPoint;
import org.jspecify.annotations.Nullable;

/** The entry points of the typed adapter for one loaded copy of OkHttp. */
public interface OkHttpAdapter {
  /** Captures the current thread's context for the enqueued {@code call}. */
  void captureContext(Object call);

  /**
   * Returns the call's {@link OkHttpInternals handle} if the next interceptor of {@code chain} is
   * the first built-in one, or else null.
   */
  @Nullable Object findCallHandle(Object chain);

  /** Runs {@code chain.proceed(request)} under the rules. Returns null if none applies. */
  @Nullable ExecutionResult execute(
      Object chain, Object request, Object callHandle, ProceedingJoinPoint joinPoint)
      throws ReflectiveOperationException;
}
