package dev.weir.engine;

import static dev.weir.testing.ManualClock.SECOND;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.rule.RuleSet;
import dev.weir.testing.ConcurrentRunner;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntSupplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ReloadTest extends EngineFixture {
  @Test
  void reportsAddedChangedAndRemovedRules() {
    loadRules(
        formatBuyRule("limit = 60/min")
            + formatRule("b", "b", "limit = 1/s")
            + formatRule("c", "c", "limit = 1/s"));
    RuleSetDiff diff =
        loadRules(
            formatRule("d", "d", "limit = 1/s")
                + formatRule("b", "b", "limit = 2/s")
                + formatBuyRule("limit { rate = 60/min, burst = 60 }"));
    assertThat(diff.added).containsExactly("d");
    assertThat(diff.changed).containsExactly("b");
    assertThat(diff.removed).containsExactly("c");
  }

  @Test
  void migratesStateByRuleName() {
    loadRules(formatBuyRule("limit = 10/min"));
    countAdmittedCalls(BUY, 4);
    loadRules(
        formatRule("buying", "sell", "limit = 20/min")
            + formatRule("renamed", "buy", "limit = 10/min"));
    assertThat(countAdmittedCalls(SELL, 50)).isEqualTo(12);
    assertThat(countAdmittedCalls(BUY, 50)).isEqualTo(10);
  }

  @Test
  void listedLimitsKeepStateWhenReorderedOrExtended() {
    loadRules(formatBuyRule("limit = [4/s, 10/day]"));
    countAdmittedCalls(BUY, 4);
    advanceTime(SECOND);
    loadRules(formatBuyRule("limit = [100/min, 20/day, 40/s]"));
    assertThat(countAdmittedCalls(BUY, 50)).isEqualTo(12);
  }

  @Test
  void breakerStaysOpenAcrossReload() {
    loadRules(formatBuyRule("breaker.consecutive-failures = 1"));
    Decision inFlightCall = startCall(BUY);
    loadRules(formatBuyRule("breaker { consecutive-failures = 1, probes = 2 }"));
    inFlightCall.call().end(null, new IOException());
    loadRules(formatBuyRule("breaker = on, limit = 5/s"));
    assertThat(runAndGetRejection(BUY).getGuardName()).isEqualTo("breaker");
  }

  @Test
  void keepsInFlightCountAcrossReload() {
    loadRules(formatBuyRule("concurrency = 1"));
    Decision first = startCall(BUY);
    loadRules(formatBuyRule("concurrency = 2, limit = 9/s"));
    startCall(BUY);
    assertThat(isCallAdmitted(BUY)).isFalse();
    first.end();
    assertThat(isCallAdmitted(BUY)).isTrue();
  }

  @Test
  void callOfRemovedRuleReleasesNoPermitOfReaddedRule() {
    loadRules(formatBuyRule("concurrency = 1"));
    Decision removedRuleCall = startCall(BUY);
    loadRules("");
    loadRules(formatBuyRule("concurrency = 1"));
    startCall(BUY);
    removedRuleCall.end();
    assertThat(isCallAdmitted(BUY)).isFalse();
  }

  /**
   * Runs 1,000 reloads on four threads, each followed by one {@code batch}. Returns the sum of the
   * batch results.
   */
  private long sumBatchesDuringReloads(Stream<String> versions, IntSupplier batch)
      throws Exception {
    List<RuleSet> ruleSets = versions.map(guards -> parseRules("", formatBuyRule(guards))).toList();
    AtomicInteger reloadCount = new AtomicInteger();
    return ConcurrentRunner.runAndSum(
        4,
        thread -> {
          long sum = 0;
          for (int i = 0; i < 250; i++) {
            loadRules(ruleSets.get(reloadCount.incrementAndGet() % ruleSets.size()));
            sum += batch.getAsInt();
          }
          return sum;
        });
  }

  @ParameterizedTest
  @ValueSource(strings = {"", ", per = arg.0"})
  void concurrentReloadsLoseNoCallAndLeakNoPermit(String perSetting) throws Exception {
    AtomicInteger inFlightCount = new AtomicInteger();
    AtomicInteger maxInFlightCount = new AtomicInteger();
    long admittedCount =
        sumBatchesDuringReloads(
            Stream.of(
                "concurrency { max = 1, wait = forever" + perSetting + " }, limit = 1000000/s",
                "concurrency { max = 2, wait = forever" + perSetting + " }, breaker = on",
                "concurrency { max = 2, wait = 1h"
                    + perSetting
                    + " }, limit = 2000000/s, breaker = on"),
            () -> {
              int batchAdmittedCount = 0;
              for (int i = 0; i < 10; i++) {
                Decision decision = startCall(BUY);
                maxInFlightCount.accumulateAndGet(inFlightCount.incrementAndGet(), Math::max);
                batchAdmittedCount += decision.isAdmitted() ? 1 : 0;
                inFlightCount.decrementAndGet();
                decision.end();
              }
              return batchAdmittedCount;
            });
    assertThat(admittedCount).isEqualTo(10_000);
    assertThat(maxInFlightCount.get()).isBetween(1, 2);
  }

  @ParameterizedTest
  @ValueSource(strings = {"", ", per = arg.0"})
  void concurrentReloadsGrantNoExtraPermit(String perSetting) throws Exception {
    Stream<String> versions =
        Stream.of("token-bucket", "sliding-window", "fixed-window")
            .map(algorithm ->
                "limit { rate = 20000/s, algorithm = " + algorithm + perSetting + " }");
    assertThat(sumBatchesDuringReloads(versions, () -> countAdmittedCalls(BUY, 25)))
        .isEqualTo(20_000);
  }
}
