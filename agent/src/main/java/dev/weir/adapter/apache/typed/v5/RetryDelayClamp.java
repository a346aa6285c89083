package dev.weir.adapter.apache.typed.v5;

import dev.weir.adapter.apache.ApacheAdapter.ExitAction;
import dev.weir.adapter.apache.ApacheAttemptState;
import org.apache.hc.core5.util.TimeValue;
import org.jspecify.annotations.Nullable;

/** The advice for {@link ApacheJoinPoint#RETRY_DELAY}, which both kinds of client reach. */
final class RetryDelayClamp implements ExitAction {
  private final ApacheAttemptState attemptState;

  RetryDelayClamp(ApacheAttemptState attemptState) {
    this.attemptState = attemptState;
  }

  @Override
  public @Nullable Object onMethodExit(@Nullable Object delay) {
    if (!(delay instanceof TimeValue)) {
      return delay;
    }
    long millis = ((TimeValue) delay).toMilliseconds();
    long clampedMillis = attemptState.clampRetryDelayMillis(millis);
    return clampedMillis == millis ? delay : TimeValue.ofMilliseconds(clampedMillis);
  }
}
