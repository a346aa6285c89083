package dev.weir.adapter.servlet;

import dev.weir.adapter.spi.http.HttpServerExchange;
import dev.weir.engine.Engine;
import dev.weir.engine.context.ThreadContext;
import dev.weir.weave.MethodAdvice;
import dev.weir.weave.ProceedingJoinPoint;
import org.jspecify.annotations.Nullable;

/** Guards the outermost of {@code FilterChain.doFilter} and {@code Servlet.service}. */
final class ServletAdvice extends MethodAdvice {
  private final Engine engine;
  private final ServletAdapterLoader adapters = new ServletAdapterLoader();

  private ServletAdvice(Engine engine) {
    this.engine = engine;
  }

  static MethodAdvice of(Engine engine) {
    return new ServletAdvice(engine);
  }

  @Override
  protected @Nullable Object onEnter(
      @Nullable Object self,
      @Nullable Object[] arguments,
      @Nullable ProceedingJoinPoint joinPoint) {
    ThreadContext threadContext = ThreadContext.current();
    Object request = arguments[0];
    Object response = arguments[1];
    if (threadContext.getInboundRequest() != null || request == null || response == null) {
      return null;
    }
    ServletAdapter adapter = adapters.find(request.getClass());
    return adapter == null ? null : adapter.enter(engine, threadContext, request, response);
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
