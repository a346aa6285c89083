package dev.weir.guard.ratelimit;

import static dev.weir.testing.ManualClock.MILLI;
import static dev.weir.testing.ManualClock.MINUTE;
import static dev.weir.testing.ManualClock.SECOND;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RateLimiterSettingsTest extends RateLimiterFixture {
  private static final String WARM_UP_SETTINGS = "rate = 300/s, warm-up = 10s, ";

  /** Calls continuously for one second, and returns the number of admitted calls. */
  private double countAdmittedInNextSecond() {
    int admittedCount = 0;
    for (int i = 0; i < 20_000; i++) {
      admittedCount += alice.callUntilRejected();
      clock.advance(MILLI / 20);
    }
    return admittedCount;
  }

  @ParameterizedTest
  @ValueSource(strings = {"algorithm = leaky-bucket", "burst = 5", "burst = 5, per = arg.0"})
  void warmsUpFromOneThirdOfRateInitiallyAndAfterLongIdlePeriod(String bucketSettings) {
    loadLimiter(WARM_UP_SETTINGS + bucketSettings);
    for (int cycle = 0; cycle < 2; cycle++) {
      for (int second = 0; second < 12; second++) {
        double expected = Math.min(300, 100 + 20 * (second + 0.5));
        assertThat(countAdmittedInNextSecond())
            .as("second %d", second)
            .isCloseTo(expected, within(4.0));
      }
      clock.advance(11 * SECOND);
    }
  }

  @Test
  void staysWarmAcrossShortIdlePeriodAndReload() {
    loadLimiter(WARM_UP_SETTINGS + "burst = 30");
    for (int second = 0; second < 11; second++) {
      alice.callUntilRejected();
      clock.advance(SECOND);
    }
    clock.advance(5 * SECOND);
    loadLimiter(WARM_UP_SETTINGS + "burst = 60");
    assertThat(alice.callUntilRejected()).isEqualTo(60);
  }

  @Test
  void coldBucketHasOneThirdOfBurstDespiteRefunds() {
    loadLimiter(WARM_UP_SETTINGS + "burst = 31");
    for (int i = 0; i < 50; i++) {
      limiter.refundPermit(alice.assertAdmitted());
    }
    assertThat(alice.callUntilRejected()).isEqualTo(10);
  }

  @Test
  void fixedWindowIsAlignedToUtcMinute() {
    clock.setUtcOffset(7 * SECOND);
    clock.advance(20 * SECOND);
    loadLimiter("rate = 5/min, algorithm = fixed-window");
    alice.callUntilRejected();
    assertThat(alice.assertRejected().retryAfterNanos).isEqualTo(33 * SECOND);
  }

  @Test
  void slidingWindowPreservesExpiryTimesAcrossReload() {
    loadLimiter("rate = 4/min, algorithm = sliding-window");
    alice.attemptCalls(2);
    clock.advance(40 * SECOND);
    alice.attemptCalls(2);
    loadLimiter("rate = 8/min, algorithm = sliding-window");
    clock.advance(20 * SECOND);
    assertThat(alice.callUntilRejected()).isEqualTo(4);
  }

  @Test
  void eachTierHasItsOwnRateAndEachKeyItsOwnBucket() {
    loadLimiter(
        """
        rate = 2/min, per = arg.0
        tiers {
          gold { keys = [acme, "big-*"], rate = 10/min, burst = 20 }
          staff { keys = [big-boss], rate = unlimited }
          banned { keys = [mallory], rate = 0/s }
        }
        """);
    assertThat(alice.callUntilRejected()).isEqualTo(2);
    assertThat(createClient("acme").callUntilRejected()).isEqualTo(20);
    assertThat(createClient("big-corp").callUntilRejected()).isEqualTo(20);
    assertThat(createClient("big-boss").attemptCalls(1000)).isEqualTo(1000);
    assertThat(createClient("mallory").callUntilRejected()).isZero();
    assertThat(limiter.describeRejection(createClient("acme").assertRejected()))
        .contains("10/min", "tier gold");
  }

  @Test
  void tierChangePreservesUsedFraction() {
    String tierSettings = "rate = 4/min, per = arg.0, tiers.gold { rate = 40/min, keys = ";
    loadLimiter(tierSettings + "[bob] }");
    alice.attemptCalls(1);
    createClient("bob").attemptCalls(20);
    loadLimiter(tierSettings + "[alice] }");
    assertThat(alice.callUntilRejected()).isEqualTo(30);
    assertThat(createClient("bob").callUntilRejected()).isEqualTo(2);
  }

  @ParameterizedTest
  @ValueSource(strings = {"", ", per = arg.1"})
  void changingPerStartsAtMeanUsedFraction(String perSetting) {
    loadLimiter("rate = 10/min, per = arg.0");
    alice.attemptCalls(10);
    createClient("bob").attemptCalls(2);
    loadLimiter("rate = 100/min" + perSetting);
    assertThat(createClient("carol").callUntilRejected()).isEqualTo(40);
    clock.advance(MINUTE);
    assertThat(createClient("dave").callUntilRejected()).isEqualTo(100);
  }

  @Test
  void addingPerGrantsNoNewBurst() {
    loadLimiter("rate = 20000/s");
    alice.attemptCalls(15_020);
    loadLimiter("rate = 20000/s, per = arg.0");
    assertThat(createClient("bob").callUntilRejected()).isEqualTo(4980);
  }
}
