package dev.weir.guard.ratelimit;

import static dev.weir.testing.ManualClock.DAY;
import static dev.weir.testing.ManualClock.MILLI;
import static dev.weir.testing.ManualClock.MINUTE;
import static dev.weir.testing.ManualClock.SECOND;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.guard.CallOutcome;
import dev.weir.guard.GuardClient;
import dev.weir.guard.Permit;
import dev.weir.guard.ratelimit.RateLimitSpec.Algorithm;
import dev.weir.testing.ConcurrentRunner;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

/**
 * The behavior of every rate limiter, regardless of its algorithm and of where it stores its state.
 */
public abstract class RateLimiterContract extends RateLimiterReloadContract {
  protected RateLimiterContract(Algorithm algorithm, boolean keyed) {
    super(algorithm, keyed);
  }

  @Test
  void startsWithFullBurst() {
    loadLimiter("rate = 10/min");
    assertThat(client.attemptCalls(50)).isEqualTo(getExpectedBurst(10));
  }

  @Test
  void capsBurstAfterIdlePeriod() {
    loadLimiter("rate = 10/min");
    for (long idleNanos : new long[] {MINUTE, DAY, 3650 * DAY}) {
      client.callUntilRejected();
      clock.advance(idleNanos);
      assertThat(client.attemptCalls(50)).isEqualTo(getExpectedBurst(10));
    }
  }

  @Test
  void enforcesRateThatDoesNotDivideItsPeriod() {
    loadLimiter("rate = 7/s");
    callGreedilyFor(SECOND);
    assertThat(callGreedilyFor(300 * SECOND)).isBetween(2099, 2100);
  }

  @Test
  void enforcesMinimumRate() {
    loadLimiter("rate = 7/3650day");
    callGreedilyFor(3650 * DAY);
    assertThat(callGreedilyFor(2 * 3650 * DAY)).isEqualTo(14);
  }

  @Test
  void enforcesMaximumRate() {
    loadLimiter("rate = 1000000000/s, cost = 10000000");
    callGreedilyFor(SECOND);
    assertThat(callGreedilyFor(3 * SECOND)).isEqualTo(300);
  }

  @Test
  void admitsExactlyAfterRetryDelay() {
    loadLimiter("rate = 7/min");
    for (int i = 0; i < 20; i++) {
      client.callUntilRejected();
      clock.advance(client.assertRejected().retryAfterNanos - getClockResolutionNanos());
      assertThat(client.assertRejected().retryAfterNanos).isEqualTo(getClockResolutionNanos());
      clock.advance(getClockResolutionNanos());
      assertThat(client.tryCall()).isTrue();
    }
  }

  @Test
  void rejectionConsumesNoPermit() {
    loadLimiter("rate = 10/min");
    client.callUntilRejected();
    long waitNanos = client.assertRejected().retryAfterNanos;
    assertThat(client.attemptCalls(1000)).isZero();
    assertThat(client.assertRejected().retryAfterNanos).isEqualTo(waitNanos);
  }

  @Test
  void chargesEachCallItsCost() {
    loadLimiter("rate = 12/min, cost = 3");
    assertThat(client.callUntilRejected()).isEqualTo(getExpectedBurst(4));
    clock.advance(MINUTE);
    callGreedilyFor(MINUTE);
    assertThat(callGreedilyFor(10 * MINUTE)).isEqualTo(40);
  }

  @Test
  void refundsPermitOfCallThatNeverStarted() {
    loadLimiter("rate = 10/min");
    for (int i = 0; i < 100; i++) {
      limiter.refundPermit(client.assertAdmitted());
    }
    assertThat(client.callUntilRejected()).isEqualTo(getExpectedBurst(10));
  }

  @Test
  void lateRefundDoesNotExceedBurst() {
    loadLimiter("rate = 10/min");
    Permit earlyPermit = client.assertAdmitted();
    clock.advance(5 * MINUTE);
    limiter.refundPermit(earlyPermit);
    assertThat(client.callUntilRejected()).isEqualTo(getExpectedBurst(10));
  }

  @Test
  void countFailuresRefundsOnlySuccesses() {
    loadLimiter("rate = 1/min, count = failures");
    assertThat(limiter.requiresOutcome()).isTrue();
    for (CallOutcome outcome : CallOutcome.values()) {
      clock.advance(MINUTE);
      limiter.recordOutcome(client.assertAdmitted(), outcome);
      assertThat(client.tryCall())
          .as("after %s", outcome)
          .isEqualTo(outcome == CallOutcome.SUCCESS);
    }
  }

  @Test
  void estimatesWaitForEachQueuePosition() {
    loadLimiter("rate = 4/min");
    client.assertAdmitted();
    clock.advance(SECOND);
    client.callUntilRejected();
    long startNanos = clock.getNanos();
    long[] estimatedWaits = new long[14];
    for (int position = 1; position <= estimatedWaits.length; position++) {
      estimatedWaits[position - 1] = client.estimateWaitNanos(position);
    }
    for (long estimatedWaitNanos : estimatedWaits) {
      clock.advance(client.estimateWaitNanos(1));
      client.assertAdmitted();
      assertThat(clock.getNanos() - startNanos).isEqualTo(estimatedWaitNanos);
    }
  }

  @Test
  void zeroRateRejectsAllCallsWithoutWaiting() {
    loadLimiter("rate = 0/s");
    clock.advance(DAY);
    assertThat(client.assertRejected().retryAfterNanos).isZero();
    assertThat(limiter.estimateWait(client.createPermit(), 1)).isFalse();
  }

  @Test
  void clientsShareBucketUnlessKeyed() {
    loadLimiter("rate = 10/min");
    client.callUntilRejected();
    assertThat(createClient("bob", 1).callUntilRejected())
        .isEqualTo(keyed ? getExpectedBurst(10) : 0);
  }

  @Test
  void rejectionMessageContainsRateAndOmitsKeyValue() {
    loadLimiter("rate = 1/min");
    client.callUntilRejected();
    assertThat(limiter.describeRejection(client.assertRejected()))
        .contains("limit of 1/min", "next in")
        .doesNotContain("alice");
  }

  @Test
  void admitsExactlyBurstUnderConcurrency() throws Exception {
    loadLimiter("rate = 20000/s");
    assertThat(
            ConcurrentRunner.runAndSum(
                4, thread -> createClient("alice", thread).attemptCalls(10_000)))
        .isEqualTo(getExpectedBurst(20_000));
  }

  @Test
  void createsNoExtraPermitsWhileClockAdvancesConcurrently() throws Exception {
    loadLimiter("rate = 100/s");
    long admittedCount =
        ConcurrentRunner.runAndSum(
            4,
            thread -> {
              GuardClient threadClient = createClient("alice", thread);
              int threadAdmittedCount = 0;
              for (int i = 0; i < 10_000; i++) {
                clock.advance(MILLI / 10);
                threadAdmittedCount += threadClient.attemptCalls(1);
              }
              return threadAdmittedCount;
            });
    assertThat(admittedCount).isBetween(380L, 400L + getExpectedBurst(100));
  }

  @Test
  void concurrentRefundsNeitherCreateNorLosePermits() throws Exception {
    loadLimiter("rate = 3/min");
    ConcurrentRunner.runAndSum(
        4,
        thread -> {
          GuardClient threadClient = createClient("alice", thread);
          for (int i = 0; i < 5000; i++) {
            Permit permit = threadClient.createPermit();
            if (GuardClient.acquire(limiter, permit)) {
              limiter.refundPermit(permit);
            }
          }
          return 0;
        });
    assertThat(client.callUntilRejected()).isEqualTo(getExpectedBurst(3));
  }

  @Test
  void refundWakesFirstWaiter() {
    loadLimiter("rate = 1/min, wait = forever");
    Permit heldPermit = client.assertAdmitted();
    AtomicInteger wakeUpCount = new AtomicInteger();
    limiter.waitQueue.enqueue(limiter.getQueueKey(heldPermit), 1, wakeUpCount::incrementAndGet, 1);
    limiter.refundPermit(heldPermit);
    assertThat(wakeUpCount).hasValue(1);
  }
}
