package dev.weir.engine.execution;

import dev.weir.engine.plan.ActiveRule;
import dev.weir.engine.plan.CallResponse;
import dev.weir.guard.CallOutcome;
import org.jspecify.annotations.Nullable;

/** The result of an attempt or of a whole call: a value or an exception. */
public final class ExecutionResult {
  /** The call has not ended: see {@link GuardedOperation#UNFINISHED}. */
  public static final ExecutionResult UNFINISHED =
      new ExecutionResult(null, null, null, true, false);

  public final @Nullable Object value;
  public final @Nullable Throwable thrown;

  /** The value as a response, for a protocol that has one. */
  public final @Nullable CallResponse response;

  /** False if the call was never invoked: it was rejected, or an injected fault replaced it. */
  public final boolean wasInvoked;

  public final boolean timedOut;

  ExecutionResult(
      @Nullable Object value,
      @Nullable Throwable thrown,
      @Nullable CallResponse response,
      boolean wasInvoked,
      boolean timedOut) {
    this.value = value;
    this.thrown = thrown;
    this.response = response;
    this.wasInvoked = wasInvoked;
    this.timedOut = timedOut;
  }

  public static ExecutionResult ofNotInvoked(Throwable thrown) {
    return new ExecutionResult(null, thrown, null, false, false);
  }

  boolean isFailureUnder(ActiveRule rule) {
    if (timedOut) {
      return thrown != null;
    }
    return !wasInvoked || rule.outcomeClassifier.classify(response, thrown) == CallOutcome.FAILURE;
  }
}
