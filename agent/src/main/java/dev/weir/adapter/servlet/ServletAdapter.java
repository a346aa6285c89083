package dev.weir.adapter.servlet;

import dev.weir.engine.Engine;
import dev.weir.engine.context.ThreadContext;
import org.jspecify.annotations.Nullable;

/** The adapter for one loaded copy of the servlet API. */
public interface ServletAdapter {
  /**
   * Admits {@code request}, which is an HTTP request of this copy.
   *
   * @return the advice token, or null if {@code response} is not an HTTP response
   */
  @Nullable Object enter(
      Engine engine, ThreadContext threadContext, Object request, Object response);
}
