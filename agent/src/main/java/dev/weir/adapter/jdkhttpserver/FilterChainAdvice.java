package dev.weir.adapter.jdkhttpserver;

import dev.weir.adapter.spi.DetachedCallRegistry;
import dev.weir.adapter.spi.http.HttpServerExchange;
import dev.weir.engine.Engine;
import dev.weir.engine.context.ThreadContext;
import dev.weir.weave.MethodAdvice;
import dev.weir.weave.ProceedingJoinPoint;
import org.jspecify.annotations.Nullable;

/**
 * Guards the JDK's HTTP server at its outermost filter chain, because handlers are often lambdas.
 * This class references none of the server's types, which a JVM may lack.
 */
final class FilterChainAdvice extends MethodAdvice {
  private final Engine engine;
  private final DetachedCallRegistry pendingExchanges;

  private FilterChainAdvice(Engine engine, DetachedCallRegistry pendingExchanges) {
    this.engine = engine;
    this.pendingExchanges = pendingExchanges;
  }

  static MethodAdvice of(Engine engine, DetachedCallRegistry pendingExchanges) {
    return new FilterChainAdvice(engine, pendingExchanges);
  }

  @Override
  protected @Nullable Object onEnter(
      @Nullable Object self,
      @Nullable Object[] arguments,
      @Nullable ProceedingJoinPoint joinPoint) {
    ThreadContext threadContext = ThreadContext.current();
    Object exchange = arguments[0];
    if (threadContext.getInboundRequest() != null || exchange == null) {
      return null;
    }
    return new JdkServerExchange(threadContext, exchange, pendingExchanges)
        .enter(engine.getRules(), true);
  }

  @Override
  protected @Nullable Object onExit(
      Object token, @Nullable Object self, @Nullable Object result, @Nullable Throwable thrown) {
    ((HttpServerExchange) token).exit(thrown);
    return result;
  }

  @Override
  protected void recover(Object token, @Nullable Object self) {
    ((HttpServerExchange) token).recover();
  }
}
