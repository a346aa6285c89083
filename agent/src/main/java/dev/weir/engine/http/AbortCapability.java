package dev.weir.engine.http;

import dev.weir.engine.execution.Attempt;

/**
 * An {@link HttpOperation} that a {@code timeout} or a {@code deadline} can stop. Its {@code send}
 * registers an action with {@link Attempt#setAbortAction}, applies {@link Attempt#readTimeoutNanos}
 * to the response body, and adds {@link Attempt#deadlineHeader} to the request.
 */
public interface AbortCapability {}
