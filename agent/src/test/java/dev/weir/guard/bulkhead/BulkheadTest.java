package dev.weir.guard.bulkhead;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.weir.guard.GuardClient;
import dev.weir.guard.Permit;
import dev.weir.testing.ConcurrentRunner;
import dev.weir.testing.TestRules;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class BulkheadTest {
  private Bulkhead bulkhead;
  private final GuardClient alice = createClient("alice");

  private GuardClient createClient(String name) {
    return new GuardClient(() -> bulkhead, name, 0);
  }

  private void loadBulkhead(String settings) {
    bulkhead =
        new Bulkhead(
            TestRules.parseMethodRule("concurrency { " + settings + " }")
                .listGuards(ConcurrencySpec.class)
                .getFirst(),
            bulkhead);
  }

  @Test
  void matchesReferenceModelWithKeysTiersAndMaxKeys() {
    loadBulkhead(
        """
        max = 2, per = arg.0, max-keys = 16
        tiers {
          none { keys = [k0], max = 0 }
          gold { keys = [k1], max = 5 }
          free { keys = [k2], max = unlimited }
        }
        """);
    int[] limitsByKey = Arrays.copyOf(new int[] {0, 5, Integer.MAX_VALUE}, 24);
    Arrays.fill(limitsByKey, 3, limitsByKey.length, 2);
    record InFlightCall(int key, Permit permit) {}
    List<InFlightCall> inFlightCalls = new ArrayList<>();
    Random random = new Random(6);
    for (int step = 0; step < 10_000; step++) {
      if (random.nextInt(100) < inFlightCalls.size()) {
        bulkhead.release(inFlightCalls.remove(random.nextInt(inFlightCalls.size())).permit);
        continue;
      }
      int key = random.nextInt(limitsByKey.length);
      long keyInFlightCount = inFlightCalls.stream().filter(call -> call.key == key).count();
      long activeKeyCount = inFlightCalls.stream().map(InFlightCall::key).distinct().count();
      Permit permit = createClient("k" + key).createPermit();
      boolean admitted = bulkhead.tryAcquire(permit);
      assertEquals(
          keyInFlightCount < limitsByKey[key] && (keyInFlightCount > 0 || activeKeyCount < 16),
          admitted,
          "step " + step);
      if (admitted) {
        inFlightCalls.add(new InFlightCall(key, permit));
      }
      assertEquals(inFlightCalls.size(), bulkhead.getHeldPermitCount());
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"", ", per = arg.0"})
  void concurrentCallsNeverExceedLimitOrLeakPermits(String perSetting) throws Exception {
    loadBulkhead("max = 2" + perSetting);
    AtomicInteger inFlightCount = new AtomicInteger();
    long violationCount =
        ConcurrentRunner.runAndSum(
            4,
            thread -> {
              int violations = 0;
              for (int i = 0; i < 20_000; i++) {
                Permit permit = alice.createPermit();
                if (bulkhead.tryAcquire(permit)) {
                  violations += inFlightCount.incrementAndGet() > 2 ? 1 : 0;
                  inFlightCount.decrementAndGet();
                  bulkhead.release(permit);
                }
              }
              return violations;
            });
    assertThat(violationCount).isZero();
    assertThat(alice.callUntilRejected()).isEqualTo(2);
  }

  @ParameterizedTest
  @ValueSource(strings = {"", ", per = arg.0"})
  void inFlightCallsStayCountedAcrossReload(String perSetting) {
    loadBulkhead("max = 3" + perSetting);
    Bulkhead oldBulkhead = bulkhead;
    List<Permit> heldPermits =
        List.of(alice.assertAdmitted(), alice.assertAdmitted(), alice.assertAdmitted());
    loadBulkhead("max = 2" + perSetting);
    assertThat(bulkhead.describeRejection(alice.assertRejected())).contains("3 of 2 running");
    oldBulkhead.release(heldPermits.get(0));
    assertThat(alice.callUntilRejected()).isZero();
    oldBulkhead.release(heldPermits.get(1));
    assertThat(alice.callUntilRejected()).isOne();
  }

  @Test
  void changingPerResetsKeyCountsAndRemovingItCountsAllCalls() {
    loadBulkhead("max = 2, per = arg.0");
    alice.callUntilRejected();
    loadBulkhead("max = 2, per = arg.1");
    assertThat(alice.callUntilRejected()).isEqualTo(2);
    loadBulkhead("max = 5");
    assertThat(alice.callUntilRejected()).isOne();
  }

  private void fillSixteenKeys() {
    loadBulkhead("max = 1, per = arg.0, max-keys = 16, wait = forever");
    for (int key = 0; key < 16; key++) {
      createClient("k" + key).assertAdmitted();
    }
  }

  @Test
  void keyBeyondMaxKeysIsRejectedWithReasonAndNotQueued() {
    fillSixteenKeys();
    Permit rejectedPermit = createClient("bob").assertRejected();
    assertThat(bulkhead.describeRejection(rejectedPermit)).contains("max-keys of 16");
    assertThat(bulkhead.estimateWait(rejectedPermit, 1)).isFalse();
  }

  @Test
  void keyRejectedByFullTableGetsRetryDelay() {
    fillSixteenKeys();
    assertThat(alice.assertRejected().retryAfterNanos).isPositive();
  }
}
