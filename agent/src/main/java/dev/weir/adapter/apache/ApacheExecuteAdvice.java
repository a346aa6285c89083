package dev.weir.adapter.apache;

import dev.weir.engine.Engine;
import dev.weir.weave.MethodAdvice;
import dev.weir.weave.ProceedingJoinPoint;
import org.jspecify.annotations.Nullable;

/**
 * Advice on the method through which all of a client's calls pass. The client's redirects and
 * built-in retries run inside that method, and a wrapping client runs outside it, so each call is
 * counted once.
 */
final class ApacheExecuteAdvice extends MethodAdvice {
  private final Engine engine;
  private final ApacheAdapterLoader<ApacheAdapter> adapterLoader;

  static MethodAdvice of(Engine engine, ApacheVersion version, String adapterClassName) {
    return new ApacheExecuteAdvice(
        engine, new ApacheAdapterLoader<>(version, ApacheAdapter.class, adapterClassName));
  }

  private ApacheExecuteAdvice(Engine engine, ApacheAdapterLoader<ApacheAdapter> adapterLoader) {
    this.engine = engine;
    this.adapterLoader = adapterLoader;
  }

  @Override
  protected @Nullable Object onEnter(
      @Nullable Object self, @Nullable Object[] arguments, @Nullable ProceedingJoinPoint joinPoint)
      throws ReflectiveOperationException {
    if (self == null || joinPoint == null) {
      return null;
    }
    // An override in an application subclass has no adapter. It delegates to the client's method.
    ApacheAdapter adapter = adapterLoader.find(joinPoint.getDeclaringClass());
    Object adviceResult =
        adapter == null
            ? null
            : adapter.guardCall(new ExecuteInvocation(engine, adapter, self, arguments, joinPoint));
    // An unguarded call made by an interceptor is not part of the enclosing guarded call.
    return adviceResult != null || ApacheAttemptState.getCurrent() == null
        ? adviceResult
        : ApacheAttemptState.swapCurrent(null);
  }

  @Override
  protected @Nullable Object onExit(
      Object token, @Nullable Object self, @Nullable Object result, @Nullable Throwable thrown) {
    ApacheAttemptState.swapCurrent((ApacheAttemptState) token);
    return result;
  }

  @Override
  protected void recover(Object token, @Nullable Object self) {
    ApacheAttemptState.swapCurrent((ApacheAttemptState) token);
  }
}
