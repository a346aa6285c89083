package dev.weir.adapter.okhttp;

import dev.weir.weave.MethodAdvice;
import dev.weir.weave.ProceedingJoinPoint;
import org.jspecify.annotations.Nullable;

/**
 * Delays OkHttp 5's pooling of a new connection until a running abort has ended. That abort may
 * have read the connect plan already, and would close the socket under other HTTP/2 calls.
 */
final class ConnectionPoolingAdvice extends MethodAdvice {
  static MethodAdvice create() {
    return new ConnectionPoolingAdvice();
  }

  private ConnectionPoolingAdvice() {}

  @Override
  protected @Nullable Object onEnter(
      @Nullable Object self,
      @Nullable Object[] arguments,
      @Nullable ProceedingJoinPoint joinPoint) {
    OkHttpAttemptState attemptState = OkHttpAttemptState.getCurrent();
    if (attemptState != null) {
      attemptState.awaitRunningAbort();
    }
    return null;
  }
}
