package dev.weir.adapter.apache;

/** Passes a fallback response to an asynchronous consumer with the same calls as the client. */
public abstract class FallbackResponseFeeder implements PendingAsyncResponse {
  private final AsyncResponseTarget<?> responseTarget;
  private volatile boolean discarded;

  protected FallbackResponseFeeder(AsyncResponseTarget<?> responseTarget) {
    this.responseTarget = responseTarget;
  }

  protected abstract void feedResponse();

  protected final boolean isDiscarded() {
    return discarded;
  }

  /** An exception from {@code step} fails the call. */
  protected final void runUnlessDiscarded(Runnable step) {
    try {
      if (!discarded) {
        step.run();
      }
    } catch (Exception e) {
      responseTarget.fail(e);
    }
  }

  @Override
  public final void deliver() {
    responseTarget.setAbortAction(this::discard);
    runUnlessDiscarded(this::feedResponse);
  }

  @Override
  public final void discard() {
    discarded = true;
  }
}
