package dev.weir.engine.http;

import dev.weir.engine.execution.Execution;
import dev.weir.rule.StaticResponse;

/**
 * An {@link HttpOperation} that supports a static {@code fallback}. Its {@code discard} closes the
 * response that the fallback replaces.
 */
public interface FallbackCapability {
  /**
   * Creates the client's own response object for {@code response}. Under {@link
   * Execution#startAsync} it may return a stage of one.
   */
  Object createResponse(StaticResponse response) throws Throwable;
}
