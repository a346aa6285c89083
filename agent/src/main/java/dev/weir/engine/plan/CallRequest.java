package dev.weir.engine.plan;

import org.jspecify.annotations.Nullable;

/**
 * What the engine's core reads from the request of an inbound or outbound call, in any protocol.
 */
public interface CallRequest {
  /** Whether the request does not modify data. */
  boolean isRead();

  /** Returns the trace id that the request carries, or null. */
  @Nullable String extractTraceId();
}
