package dev.weir.engine;

import static dev.weir.testing.ManualClock.MILLI;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.management.ThreadMXBean;
import dev.weir.engine.admission.CallPermits;
import dev.weir.engine.context.ThreadContext;
import dev.weir.engine.plan.CallAttributes;
import dev.weir.engine.plan.GuardChain;
import dev.weir.guard.bulkhead.Bulkhead;
import dev.weir.guard.bulkhead.ConcurrencySpec;
import dev.weir.testing.ManualClock;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CancellationException;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class AdaptiveConcurrencyTest extends EngineFixture {
  private static final TestCall BROWSE = TestCall.forMethod("browse");
  private static final int POOL_SIZE = 10;
  private static final int THREAD_COUNT = 60;
  private static final long STEP_NANOS = 10 * MILLI;

  /**
   * The in-flight calls of a simulated pool that completes {@link #POOL_SIZE} of them in each step.
   */
  private final Queue<Decision> inFlightCalls = new ArrayDeque<>();

  private int completionsInStep;

  /** The machine that runs the test may be busy. */
  @BeforeEach
  void stubCpuGauge() {
    engine.services.setCpuGauge(() -> 1);
  }

  private static String formatShopRule(String settings) {
    return formatRule("shop", "*", "concurrency { max = auto, " + settings + " }");
  }

  private int getLimit() {
    return engine.getRules().rulesByName.get("shop").bindings.stream()
        .filter(binding -> binding.guard instanceof Bulkhead)
        .map(binding -> (Bulkhead) binding.guard)
        .findAny()
        .orElseThrow()
        .getLimit();
  }

  /**
   * Submits each of {@code testCalls} {@code callsPerStep} times in each step. Returns the
   * rejection ratio of each.
   */
  private double[] simulateLoad(int seconds, int callsPerStep, TestCall... testCalls) {
    double[] rejectionRatios = new double[testCalls.length];
    int stepCount = seconds * 100;
    for (int step = 0; step < stepCount; step++) {
      clock.advance(STEP_NANOS);
      for (int i = 0; i < callsPerStep * testCalls.length; i++) {
        if (i < POOL_SIZE && completionsInStep > i) {
          inFlightCalls.remove().end();
        }
        if (inFlightCalls.size() < THREAD_COUNT) {
          Decision decision = startCall(testCalls[i % testCalls.length]);
          if (decision.isAdmitted()) {
            inFlightCalls.add(decision);
          } else {
            rejectionRatios[i % testCalls.length] += 1.0 / (stepCount * callsPerStep);
          }
        }
      }
      completionsInStep = Math.min(POOL_SIZE, inFlightCalls.size());
    }
    return rejectionRatios;
  }

  private void simulateOverload() {
    assertThat(simulateLoad(2, 5, BUY)).containsOnly(0);
    simulateLoad(5, 30, BUY);
  }

  @Test
  void limitsOnlyWhileCallsQueue() {
    loadRules(formatShopRule(""));
    assertThat(simulateLoad(10, POOL_SIZE, BUY)).containsOnly(0);
    assertThat(getLimit()).isEqualTo(ConcurrencySpec.UNLIMITED);

    simulateLoad(5, 30, BUY);
    assertThat(getLimit()).isBetween(POOL_SIZE, 2 * POOL_SIZE);

    simulateLoad(5, POOL_SIZE, BUY);
    assertThat(getLimit()).isEqualTo(ConcurrencySpec.UNLIMITED);
  }

  @Test
  void removesLimitAfterIdlePeriod() {
    loadRules(formatShopRule(""));
    simulateOverload();

    clock.advance(ManualClock.MINUTE);

    assertThat(getLimit()).isEqualTo(ConcurrencySpec.UNLIMITED);
  }

  @Test
  void admittedCallAllocatesNothing() {
    loadRules(formatShopRule("shed-last = app.Shop.buy"));
    GuardChain chain = BUY.matchChain(engine.getRules());
    var threadBean = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    int callCount = 500_000;
    long allocatedBytesBefore = threadBean.getCurrentThreadAllocatedBytes();
    for (int i = 0; i < callCount; i++) {
      CallPermits call = CallPermits.open(ThreadContext.current(), chain, CallAttributes.EMPTY);
      call.admit(CallAttributes.EMPTY);
      clock.advance(MILLI / 100);
      call.end(null, null);
    }

    assertThat(threadBean.getCurrentThreadAllocatedBytes() - allocatedBytesBefore)
        .isLessThan(callCount);
  }

  @Test
  void limitStaysAtOrAboveFloor() {
    loadRules(formatShopRule("floor = 25"));
    simulateOverload();
    for (int second = 0; second < 20; second++) {
      simulateLoad(1, 30, BUY);
      assertThat(getLimit()).isBetween(25, 40);
    }
  }

  @Test
  void keepsLearnedLimitAcrossReload() {
    loadRules(formatShopRule(""));
    simulateOverload();
    int limitBefore = getLimit();

    loadRules(formatShopRule("ceiling = 500"));

    assertThat(getLimit()).isEqualTo(limitBefore).isLessThan(2 * POOL_SIZE);
  }

  @Test
  void keepsInFlightCountWhenSwitchingBetweenFixedAndAuto() {
    loadRules(formatRule("shop", "*", "concurrency = 5"));
    Decision fixedLimitCall = startCall(BUY);
    loadRules(formatShopRule("ceiling = 2"));
    Decision adaptiveLimitCall = startCall(BUY);
    assertThat(runAndGetRejection(BUY).getMessage())
        .endsWith("2 running, and auto allows no more for now");

    loadRules(formatRule("shop", "*", "concurrency = 2"));
    assertThat(isCallAdmitted(BUY)).isFalse();
    fixedLimitCall.end();
    adaptiveLimitCall.end();
    assertThat(List.of(startCall(BUY), startCall(BUY))).allMatch(Decision::isAdmitted);
    assertThat(isCallAdmitted(BUY)).isFalse();
  }

  @Test
  void shedsByPriority() {
    loadRules(formatShopRule("shed-first = app.Shop.browse, shed-last = app.Shop.buy"));
    simulateLoad(2, 1, BUY, SELL, BROWSE);
    simulateLoad(5, 7, BUY, SELL, BROWSE);

    double[] rejectionRatios = simulateLoad(20, 7, BUY, SELL, BROWSE);

    assertThat(rejectionRatios[0]).isZero();
    assertThat(rejectionRatios[1]).isBetween(0.4, 0.7);
    assertThat(rejectionRatios[2]).isGreaterThan(0.95);
  }

  @Test
  void shedsShedLastCallsWhenTheyAloneCauseOverload() {
    loadRules(formatShopRule("shed-last = app.Shop.buy"));
    simulateLoad(2, 2, BUY, SELL);
    simulateLoad(8, 30, BUY, SELL);

    assertThat(simulateLoad(5, 30, BUY, SELL)[1]).isGreaterThan(0.95);
    assertThat(inFlightCalls).hasSizeLessThan(2 * POOL_SIZE);
  }

  static Stream<Arguments> provideTargets() {
    return Stream.of(
        Arguments.of(
            "inbound = \"/**\"",
            "/b",
            "/c",
            List.of(
                TestCall.forInbound("/a"), TestCall.forInbound("/b"), TestCall.forInbound("/c"))),
        Arguments.of(
            "outbound = \"*\"",
            "b",
            "c",
            List.of(
                TestCall.forOutbound("http://a/"),
                TestCall.forOutbound("http://b/"),
                TestCall.forOutbound("http://c/"))),
        Arguments.of(
            "jdbc = \"*\"",
            "jdbc:b",
            "jdbc:c",
            List.of(
                TestCall.forStatement("jdbc:a"),
                TestCall.forStatement("jdbc:b"),
                TestCall.forStatement("jdbc:c"))),
        Arguments.of(
            "method = \"app.Shop.*\"",
            "app.Shop.browse",
            "app.Shop.buy",
            List.of(SELL, BROWSE, BUY)));
  }

  @ParameterizedTest
  @MethodSource("provideTargets")
  void ceilingReservesCapacityForEachHigherPriority(
      String target, String shedFirstPattern, String shedLastPattern, List<TestCall> testCalls) {
    loadRules(
        "r { %s, concurrency { max = auto, ceiling = 10, shed-first = \"%s\", shed-last = \"%s\" } }"
            .formatted(target, shedFirstPattern, shedLastPattern));

    assertThat(startUntilRejected(testCalls.get(1))).hasSize(8);
    assertThat(runAndGetRejection(testCalls.get(1)).getMessage()).endsWith("for shed-first calls");
    assertThat(startUntilRejected(testCalls.get(0))).hasSize(1);
    assertThat(startUntilRejected(testCalls.get(2))).hasSize(1);
  }

  private List<Decision> startUntilRejected(TestCall testCall) {
    return new ArrayList<>(
        Stream.generate(() -> startCall(testCall))
            .limit(1000)
            .takeWhile(Decision::isAdmitted)
            .toList());
  }

  @Test
  void higherPriorityWaiterIsAdmittedFirstAfterReload() {
    String settings = "ceiling = 3, shed-last = app.Shop.buy, wait = ";
    loadRules(formatShopRule(settings + "1h"));
    List<Decision> inFlight = List.of(startCall(SELL), startCall(SELL), startCall(BUY));
    BackgroundThread<Decision> normalWaiter = startCallInBackground(SELL);
    BackgroundThread<Decision> shedLastWaiter = startCallInBackground(BUY);
    loadRules(formatShopRule(settings + "2h"));

    inFlight.get(0).end();
    assertThat(shedLastWaiter.awaitResult().isAdmitted()).isTrue();
    assertThat(normalWaiter.isWaiting()).isTrue();

    inFlight.get(1).end();
    inFlight.get(2).end();
    assertThat(normalWaiter.awaitResult().isAdmitted()).isTrue();
  }

  @Test
  void observeModeComputesLimitWithoutRejecting() {
    loadRules("mode = observe", formatShopRule(""));
    simulateOverload();

    assertThat(simulateLoad(5, 30, BUY)).containsOnly(0);
    assertThat(getLimit()).isBetween(POOL_SIZE, 2 * POOL_SIZE);
    assertThat(
            engine
                .getRules()
                .rulesByName
                .get("shop")
                .state
                .observedRejectionCounter
                .takeUnloggedCount())
        .isPositive();
  }

  @Test
  void longRunningCallsDoNotExhaustLimit() {
    loadRules(formatShopRule(""));
    simulateOverload();
    while (!inFlightCalls.isEmpty()) {
      inFlightCalls.remove().end();
    }
    completionsInStep = 0;
    assertThat(startUntilRejected(SELL)).hasSizeBetween(POOL_SIZE, 2 * POOL_SIZE);

    simulateLoad(1, 30, BUY);

    assertThat(simulateLoad(1, 30, BUY)[0]).isLessThan(0.75);
  }

  /** A baseline near zero would make the steady load that follows look like queueing. */
  @ParameterizedTest
  @ValueSource(strings = {"failed", "cancelled", "nested rejection", "succeeded"})
  void onlySuccessfulCallsSetBaseline(String outcome) {
    loadRules(formatBuyRule("concurrency = auto") + formatRule("inner", "sell", "limit = 0/s"));
    for (int i = 0; i < 1000; i++) {
      runCallWithBody(
          BUY,
          () -> {
            clock.advance(MILLI);
            return switch (outcome) {
              case "failed" -> new IOException();
              case "cancelled" -> new CancellationException();
              case "nested rejection" -> runAndGetRejection(SELL);
              default -> null;
            };
          });
    }

    int rejectedCount = 0;
    for (int step = 0; step < 1000; step++) {
      clock.advance(MILLI * 5);
      if (inFlightCalls.size() >= 30 || (rejectedCount > 0 && !inFlightCalls.isEmpty())) {
        inFlightCalls.remove().end();
      }
      Decision decision = startCall(BUY);
      rejectedCount += decision.isAdmitted() && inFlightCalls.add(decision) ? 0 : 1;
    }

    assertThat(rejectedCount > 0).isEqualTo(outcome.equals("succeeded"));
  }
}
