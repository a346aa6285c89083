package dev.weir.engine.plan;

import org.jspecify.annotations.Nullable;

/** The parts of a response, in any protocol, that are needed to classify a call's outcome. */
public interface CallResponse {
  int getStatus();

  /** Returns the first value of a header. {@code name} is in lower case. */
  @Nullable String getResponseHeader(String name);
}
