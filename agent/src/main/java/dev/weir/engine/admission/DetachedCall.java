package dev.weir.engine.admission;

import dev.weir.engine.plan.CallResponse;
import dev.weir.event.InternalErrors;
import dev.weir.guard.CallOutcome;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * An admitted call that outlives its advice. Any thread may end it, and only the first end takes
 * effect.
 */
public final class DetachedCall {
  private final CallPermits call;
  private final AtomicBoolean hasEnded = new AtomicBoolean();

  DetachedCall(CallPermits call) {
    this.call = call;
  }

  /** Returns whether the caller is the first, and so must end the call. */
  boolean tryMarkEnded() {
    return hasEnded.compareAndSet(false, true);
  }

  public void end(@Nullable CallResponse response, @Nullable Throwable thrown) {
    end(response, thrown, null);
  }

  /** Releases the call's remaining permits with the outcome {@code UNKNOWN}. */
  public void abandon() {
    end(null, null, CallOutcome.UNKNOWN);
  }

  public void endWithOutcome(CallOutcome outcome) {
    end(null, null, outcome);
  }

  private void end(
      @Nullable CallResponse response,
      @Nullable Throwable thrown,
      @Nullable CallOutcome explicitOutcome) {
    boolean isMarkedEnded = false;
    try {
      isMarkedEnded = tryMarkEnded();
      if (isMarkedEnded && explicitOutcome == null) {
        call.recordDetachedOutcome(response, thrown);
      }
      if (isMarkedEnded) {
        call.endWithOutcome(explicitOutcome == null ? CallOutcome.UNKNOWN : explicitOutcome);
      }
    } catch (Throwable e) {
      call.scheduleDetachedCleanup(isMarkedEnded);
      InternalErrors.report("ending a call", e);
    }
  }

  /**
   * Records a success, and keeps the {@code concurrency} permits until {@link #abandon}. The call
   * must not yet be visible to another thread.
   */
  public void recordSuccessKeepingPermits() {
    call.recordDetachedOutcome(null, null);
  }

  /** Ends the call when a stage completes. */
  @SuppressWarnings("FutureReturnValueIgnored") // The app has the stage, and sees its failure.
  public void endOnCompletion(CompletionStage<?> stage) {
    stage.whenComplete((value, thrown) -> end(null, thrown));
  }

  /**
   * Ends the call when {@code source} completes, and only then completes the returned future, which
   * the application gets instead. Its next call therefore finds the permits released. Completing or
   * cancelling the returned future does the same to {@code source}.
   */
  @SuppressWarnings("FutureReturnValueIgnored")
  public CompletableFuture<?> wrapFuture(CompletableFuture<?> source) {
    CompletableFuture<?> dependentFuture = new CompletableFuture<>();
    source.whenComplete((value, thrown) -> {
      try {
        end(null, thrown);
      } finally {
        complete(dependentFuture, value, thrown);
      }
    });
    dependentFuture.whenComplete((value, thrown) -> {
      if (dependentFuture.isCancelled()) {
        source.cancel(true);
      } else {
        complete(source, value, thrown);
      }
    });
    return dependentFuture;
  }

  @SuppressWarnings("unchecked")
  public static void complete(
      CompletableFuture<?> future, @Nullable Object value, @Nullable Throwable thrown) {
    if (thrown == null) {
      ((CompletableFuture<@Nullable Object>) future).complete(value);
    } else {
      future.completeExceptionally(thrown);
    }
  }
}
