package dev.weir.adapter.servlet.typed;

import dev.weir.adapter.servlet.ServletAdapter;
import dev.weir.engine.Engine;
import dev.weir.engine.context.ThreadContext;
import dev.weir.weave.link.TypedAdapterLoader;
import javax.servlet.http.HttpServletRequest;
import javax.servlet.http.HttpServletResponse;
import org.jspecify.annotations.Nullable;

/** Requires Servlet 2.5, and uses Servlet 3 where the container has it. */
final class TypedServletAdapter implements ServletAdapter {
  private final ServletFeatures features;

  TypedServletAdapter() {
    ServletFeatures servlet3Features =
        TypedAdapterLoader.findOptionalPart(ServletFeatures.class, "Servlet3Features");
    features = servlet3Features != null ? servlet3Features : new ServletFeatures();
  }

  @Override
  public @Nullable Object enter(
      Engine engine, ThreadContext threadContext, Object request, Object response) {
    if (!(response instanceof HttpServletResponse)) {
      return null;
    }
    HttpServletRequest httpRequest = (HttpServletRequest) request;
    return new ServletExchange(threadContext, features, httpRequest, (HttpServletResponse) response)
        .enter(engine.getRules(), features.isNewRequest(httpRequest));
  }
}
