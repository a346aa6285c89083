package dev.weir.guard.ratelimit;

import static dev.weir.testing.ManualClock.MINUTE;
import static dev.weir.testing.ManualClock.SECOND;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.guard.Guard;
import dev.weir.guard.Permit;
import dev.weir.guard.ratelimit.RateLimitSpec.Algorithm;
import org.junit.jupiter.api.Test;

/** The state that every rate limiter preserves when its settings change. */
public abstract class RateLimiterReloadContract extends RateLimiterContractBase {
  RateLimiterReloadContract(Algorithm algorithm, boolean keyed) {
    super(algorithm, keyed);
  }

  @Test
  void reloadWithSameSettingsPreservesState() {
    loadLimiter("rate = 7/min");
    client.callUntilRejected();
    clock.advance(SECOND);
    long waitNanos = client.assertRejected().retryAfterNanos;
    loadLimiter("rate = 7/min");
    assertThat(client.assertRejected().retryAfterNanos).isEqualTo(waitNanos);
  }

  @Test
  void rateChangePreservesUsedFraction() {
    loadLimiter("rate = 10/min");
    client.attemptCalls(4);
    loadLimiter("rate = 50/min");
    assertThat(client.callUntilRejected()).isEqualTo(algorithm == Algorithm.LEAKY_BUCKET ? 0 : 30);
  }

  @Test
  void rateChangeAppliesToLaterCalls() {
    loadLimiter("rate = 10/min");
    client.callUntilRejected();
    loadLimiter("rate = 30/min");
    callGreedilyFor(MINUTE);
    assertThat(callGreedilyFor(5 * MINUTE)).isEqualTo(150);
  }

  @Test
  void algorithmChangeGrantsNoNewBurst() {
    loadLimiter("rate = 10/min");
    client.callUntilRejected();
    for (Algorithm newAlgorithm : Algorithm.values()) {
      loadLimiter(newAlgorithm, "rate = 20/min");
      assertThat(client.callUntilRejected()).as("as %s", newAlgorithm).isZero();
      loadLimiter("rate = 10/min");
      assertThat(client.callUntilRejected()).as("back from %s", newAlgorithm).isZero();
    }
  }

  @Test
  void temporaryZeroRateGrantsNoNewBurst() {
    loadLimiter("rate = 10/min");
    client.callUntilRejected();
    loadLimiter("rate = 0/s");
    client.assertRejected();
    loadLimiter("rate = 10/min");
    assertThat(client.callUntilRejected()).isZero();
    clock.advance(MINUTE);
    assertThat(client.callUntilRejected()).isEqualTo(getExpectedBurst(10));
  }

  @Test
  void zeroRateTakesEffectImmediately() {
    loadLimiter("rate = 1000000/s");
    client.assertAdmitted();
    loadLimiter("rate = 0/s");
    assertThat(client.attemptCalls(10)).isZero();
  }

  @Test
  void raisingInitialZeroRateGrantsFullBurst() {
    loadLimiter("rate = 0/s");
    loadLimiter("rate = 10/min");
    assertThat(client.callUntilRejected()).isEqualTo(getExpectedBurst(10));
  }

  @Test
  void consecutiveReloadsPreserveUsageOfIdleClient() {
    loadLimiter("rate = 5/s");
    client.callUntilRejected();
    loadLimiter("rate = 5/day");
    clock.advance(10 * SECOND);
    loadLimiter("rate = 6/day");
    assertThat(client.callUntilRejected()).isZero();
  }

  @Test
  void permitAcquiredBeforeReloadIsRefundedAfterIt() {
    loadLimiter("rate = 1/min");
    Guard oldLimiter = limiter;
    Permit permit = client.assertAdmitted();
    loadLimiter("rate = 1/2min");
    client.assertRejected();
    oldLimiter.refundPermit(permit);
    assertThat(client.callUntilRejected()).isOne();
  }
}
