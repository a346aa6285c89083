package dev.weir.adapter.urlconnection;

import dev.weir.weave.MethodAdvice;
import dev.weir.weave.ProceedingJoinPoint;
import org.jspecify.annotations.Nullable;

/**
 * Advice on {@code HttpClient.finished}, the only path into the JDK's keep-alive cache after a
 * response.
 */
final class KeepAliveAdvice extends MethodAdvice {
  static MethodAdvice create() {
    return new KeepAliveAdvice();
  }

  private KeepAliveAdvice() {}

  @Override
  protected @Nullable Object onEnter(
      @Nullable Object client,
      @Nullable Object[] arguments,
      @Nullable ProceedingJoinPoint joinPoint) {
    SocketTimeoutScope timeoutScope = SocketTimeoutScope.getCurrent();
    if (timeoutScope != null && client != null) {
      timeoutScope.releaseClient(client);
    }
    return null;
  }
}
