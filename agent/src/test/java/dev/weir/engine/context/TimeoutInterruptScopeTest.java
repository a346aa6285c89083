package dev.weir.engine.context;

import static dev.weir.testing.ManualClock.MINUTE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.engine.EngineFixture;
import dev.weir.engine.execution.Attempt;
import org.junit.jupiter.api.Test;

/**
 * These tests use a cancellation instead of a timeout, since it runs the abort on the test's own
 * thread.
 */
class TimeoutInterruptScopeTest extends EngineFixture {
  private final Attempt outerAttempt = new Attempt(engine, MINUTE, 0, null, null, null);
  private final Attempt innerAttempt = new Attempt(engine, MINUTE, 0, null, null, null);

  private static boolean isInterrupted() {
    return Thread.currentThread().isInterrupted();
  }

  @Test
  void defersInterruptUntilLastMaskEnds() {
    try (var _ = TimeoutInterruptScope.open(outerAttempt)) {
      TimeoutInterruptScope first = TimeoutInterruptScope.mask();
      TimeoutInterruptScope second = TimeoutInterruptScope.mask();
      outerAttempt.cancel();
      second.unmask();
      assertThat(isInterrupted()).isFalse();
      first.unmask();
      assertThat(isInterrupted()).isTrue();
    }
    assertThat(isInterrupted()).isFalse();
  }

  @Test
  void masksFlagThatApplicationSetsAgain() {
    try (var _ = TimeoutInterruptScope.open(outerAttempt)) {
      outerAttempt.cancel();
      assertThat(Thread.interrupted()).isTrue();
      Thread.currentThread().interrupt();

      TimeoutInterruptScope.setInChannelOperation(true);
      assertThat(isInterrupted()).isFalse();
      TimeoutInterruptScope.setInChannelOperation(false);
      assertThat(isInterrupted()).isTrue();
    }
  }

  @Test
  void preservesApplicationInterrupt() {
    try (var _ = TimeoutInterruptScope.open(outerAttempt)) {
      Thread.currentThread().interrupt();
      outerAttempt.cancel();
      TimeoutInterruptScope maskedScope = TimeoutInterruptScope.mask();
      assertThat(isInterrupted()).isTrue();
      maskedScope.unmask();
    }
    assertThat(Thread.interrupted()).isTrue();
  }

  @Test
  void maskDoesNotCoverScopeOpenedInsideIt() {
    try (var _ = TimeoutInterruptScope.open(outerAttempt)) {
      outerAttempt.cancel();
      TimeoutInterruptScope maskedScope = TimeoutInterruptScope.mask();
      try (var _ = TimeoutInterruptScope.open(innerAttempt)) {
        TimeoutInterruptScope nested = TimeoutInterruptScope.mask();
        innerAttempt.cancel();
        nested.unmask();
        assertThat(isInterrupted()).isTrue();
      }
      assertThat(isInterrupted()).isFalse();
      maskedScope.unmask();
      assertThat(isInterrupted()).isTrue();
    }
  }

  @Test
  void deliversOuterInterruptAfterInnerOneIsCleared() {
    try (var _ = TimeoutInterruptScope.open(outerAttempt)) {
      try (var _ = TimeoutInterruptScope.open(innerAttempt)) {
        innerAttempt.cancel();
        outerAttempt.cancel();
      }
      assertThat(isInterrupted()).isTrue();
    }
  }
}
