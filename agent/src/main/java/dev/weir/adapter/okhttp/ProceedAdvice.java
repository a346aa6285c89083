package dev.weir.adapter.okhttp;

import dev.weir.engine.Engine;
import dev.weir.engine.execution.ExecutionResult;
import dev.weir.weave.MethodAdvice;
import dev.weir.weave.ProceedingJoinPoint;
import java.lang.instrument.Instrumentation;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Guards the {@code proceed} call between the application's interceptors and OkHttp's built-in
 * ones. At that point the request has its final address and credentials, redirects and OkHttp's
 * retries have not yet run, and OkHttp allows {@code proceed} to be called again. An enqueued call
 * reaches it on a dispatcher thread, so it uses the same blocking execution.
 */
final class ProceedAdvice extends MethodAdvice {
  final OkHttpAdapterLoader adapters;

  static MethodAdvice of(Engine engine, Instrumentation instrumentation) {
    return new ProceedAdvice(new OkHttpAdapterLoader(engine, instrumentation));
  }

  private ProceedAdvice(OkHttpAdapterLoader adapters) {
    this.adapters = adapters;
  }

  @Override
  protected @Nullable Object onEnter(
      @Nullable Object self, @Nullable Object[] arguments, @Nullable ProceedingJoinPoint joinPoint)
      throws ReflectiveOperationException {
    Object chain = Objects.requireNonNull(self);
    OkHttpAdapter adapter = adapters.find(chain.getClass());
    Object request = arguments[0];
    if (adapter == null || request == null || joinPoint == null) {
      return null;
    }
    Object callHandle = adapter.findCallHandle(chain);
    if (callHandle == null) {
      return null;
    }
    ExecutionResult result = adapter.execute(chain, request, callHandle, joinPoint);
    return result == null
        ? OkHttpAttemptState.suspendCurrent()
        : shortCircuit(result.value, result.thrown);
  }

  @Override
  protected @Nullable Object onExit(
      Object outerState,
      @Nullable Object self,
      @Nullable Object result,
      @Nullable Throwable thrown) {
    OkHttpAttemptState.restoreCurrent((OkHttpAttemptState) outerState);
    return result;
  }

  @Override
  protected void recover(Object token, @Nullable Object self) {
    OkHttpAttemptState.restoreCurrent((OkHttpAttemptState) token);
  }
}
