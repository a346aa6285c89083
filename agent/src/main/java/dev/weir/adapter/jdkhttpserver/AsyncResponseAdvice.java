package dev.weir.adapter.jdkhttpserver;

import dev.weir.adapter.spi.DetachedCallRegistry;
import dev.weir.engine.context.ThreadContext;
import dev.weir.weave.MethodAdvice;
import dev.weir.weave.ProceedingJoinPoint;
import org.jspecify.annotations.Nullable;

/**
 * Completes the call of a handler that returned without responding, when another thread sends the
 * response.
 */
final class AsyncResponseAdvice extends MethodAdvice {
  private final DetachedCallRegistry pendingExchanges;

  private AsyncResponseAdvice(DetachedCallRegistry pendingExchanges) {
    this.pendingExchanges = pendingExchanges;
  }

  static MethodAdvice of(DetachedCallRegistry pendingExchanges) {
    return new AsyncResponseAdvice(pendingExchanges);
  }

  @Override
  protected @Nullable Object onEnter(
      @Nullable Object self,
      @Nullable Object[] arguments,
      @Nullable ProceedingJoinPoint joinPoint) {
    return self;
  }

  @Override
  protected @Nullable Object onExit(
      Object exchange, @Nullable Object self, @Nullable Object result, @Nullable Throwable thrown) {
    if (!pendingExchanges.isEmpty()) {
      new JdkServerExchange(ThreadContext.current(), exchange, pendingExchanges)
          .completeIfPending();
    }
    return result;
  }
}
