package dev.weir.engine.http;

/**
 * An {@link HttpOperation} that supports {@code retry} and {@code fallback.url}. Its {@code send}
 * may be called repeatedly and with another origin, and its {@code discard} closes a response.
 */
public interface ReplayCapability {
  /** Whether the body, if there is one, can be sent again. */
  boolean isReplayable();
}
