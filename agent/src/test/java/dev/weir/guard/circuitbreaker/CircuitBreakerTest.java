package dev.weir.guard.circuitbreaker;

import static dev.weir.guard.CallOutcome.FAILURE;
import static dev.weir.guard.CallOutcome.SUCCESS;
import static dev.weir.guard.circuitbreaker.CircuitBreaker.State.CLOSED;
import static dev.weir.guard.circuitbreaker.CircuitBreaker.State.HALF_OPEN;
import static dev.weir.guard.circuitbreaker.CircuitBreaker.State.OPEN;
import static dev.weir.testing.ManualClock.DAY;
import static dev.weir.testing.ManualClock.MILLI;
import static dev.weir.testing.ManualClock.SECOND;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.weir.guard.CallOutcome;
import dev.weir.guard.GuardClient;
import dev.weir.guard.Permit;
import dev.weir.testing.ConcurrentRunner;
import dev.weir.testing.ManualClock;
import dev.weir.testing.TestRules;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CircuitBreakerTest {
  private static final String OPEN_ON_FIRST_FAILURE = "consecutive-failures = 1, probes = 1";

  private final ManualClock clock = new ManualClock();
  private final List<CircuitBreaker.State> transitions =
      Collections.synchronizedList(new ArrayList<>());
  private CircuitBreaker breaker;
  private final GuardClient client = createClient("db");

  private GuardClient createClient(String name) {
    return new GuardClient(() -> breaker, name, 0);
  }

  private CircuitBreakerSpec loadBreaker(String settings) {
    CircuitBreakerSpec spec =
        TestRules.parseMethodRule("breaker { " + settings + " }")
            .listGuards(CircuitBreakerSpec.class)
            .getFirst();
    breaker =
        new CircuitBreaker(
            spec, clock, (before, after, text, cause) -> transitions.add(after), breaker);
    return spec;
  }

  private void recordCalls(int count, CallOutcome outcome) {
    for (int i = 0; i < count; i++) {
      breaker.recordOutcome(client.assertAdmitted(), outcome);
    }
  }

  private void openAndAdvancePastOpenDuration() {
    recordCalls(1, FAILURE);
    clock.advance(SECOND);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "probes = 3",
        "per = arg.0, min-calls = 5, window = 2s",
        "consecutive-failures = 3, probes = 1, open-for = 100ms, max-open-for = 700ms",
        "consecutive-failures = off, failure-rate = 7%, min-calls = 30, max-open-for = 2s",
        "slow-call = 300ms, slow-rate = 30%, min-calls = 8, open-for = 100ms, max-open-for = 1s",
        "window = 500ms, min-calls = 3, failure-rate = 100%, probes = 5, max-open-for = 3s"
      })
  void matchesReferenceModel(String settings) {
    record InFlightCall(Permit permit, CircuitBreakerModel.AdmittedCall modelCall) {}
    CircuitBreakerModel model = new CircuitBreakerModel(loadBreaker(settings));
    Random random = new Random(5);
    List<InFlightCall> inFlightCalls = new ArrayList<>();
    for (int step = 0; step < 30_000; step++) {
      int failingPercent = new int[] {0, 3, 45, 0, 95}[step / 600 % 5];
      clock.advance(random.nextInt(random.nextInt(200) == 0 ? 12_000 : 40) * MILLI);
      if (inFlightCalls.isEmpty() || random.nextInt(100) < 45) {
        Permit permit = client.createPermit();
        CircuitBreakerModel.AdmittedCall modelCall = model.tryAdmit(clock.getNanos());
        assertEquals(modelCall != null, breaker.tryAcquire(permit), "step " + step);
        if (modelCall != null) {
          inFlightCalls.add(new InFlightCall(permit, modelCall));
        }
      } else {
        InFlightCall call = inFlightCalls.remove(random.nextInt(inFlightCalls.size()));
        CallOutcome[] nonFailureOutcomes = {
          SUCCESS, SUCCESS, CallOutcome.DECLINED, CallOutcome.UNKNOWN
        };
        CallOutcome outcome =
            random.nextInt(100) < failingPercent ? FAILURE : nonFailureOutcomes[random.nextInt(4)];
        breaker.recordOutcome(call.permit, outcome);
        model.recordOutcome(call.modelCall, outcome, clock.getNanos());
      }
      assertEquals(model.transitions.size(), transitions.size(), "step " + step);
    }
    assertThat(transitions).isEqualTo(model.transitions).contains(OPEN, HALF_OPEN, CLOSED);
  }

  @Test
  void opensByDefaultWhenHalfOfTwentyCallsFail() {
    loadBreaker("probes = 3");
    recordCalls(10, FAILURE);
    recordCalls(9, SUCCESS);
    assertThat(transitions).isEmpty();
    recordCalls(1, SUCCESS);
    assertThat(breaker.describeRejection(client.assertRejected()))
        .startsWith("breaker open, probing in ");
  }

  @Test
  void opensAfterTenConsecutiveFailuresSpanning250Millis() {
    loadBreaker("probes = 3");
    recordCalls(1000, SUCCESS);
    recordCalls(10, FAILURE);
    clock.advance(250 * MILLI - 1);
    recordCalls(1, FAILURE);
    assertThat(transitions).isEmpty();
    clock.advance(1);
    recordCalls(1, FAILURE);
    assertThat(transitions).containsExactly(OPEN);
  }

  @Test
  void openDurationDoublesUpToMaximumAndResetsOnClose() {
    loadBreaker(OPEN_ON_FIRST_FAILURE);
    for (int failureCount = 0; failureCount < 100; failureCount++) {
      recordCalls(1, FAILURE);
      long waitNanos = client.assertRejected().retryAfterNanos;
      assertThat(waitNanos).isEqualTo((failureCount < 5 ? 1L << failureCount : 30) * SECOND);
      clock.advance(waitNanos);
    }
    recordCalls(1, SUCCESS);
    recordCalls(1, FAILURE);
    assertThat(client.assertRejected().retryAfterNanos).isEqualTo(SECOND);
  }

  @Test
  void hungProbeIsReplacedAfterOpenDuration() {
    loadBreaker(OPEN_ON_FIRST_FAILURE);
    openAndAdvancePastOpenDuration();
    client.assertAdmitted();
    clock.advance(SECOND - 1);
    assertThat(breaker.describeRejection(client.assertRejected())).contains("half-open", "1 probe");
    clock.advance(1);
    recordCalls(1, SUCCESS);
    assertThat(transitions).containsExactly(OPEN, HALF_OPEN, CLOSED);
  }

  @ParameterizedTest
  @ValueSource(strings = {"SUCCESS", "FAILURE"})
  void callAdmittedBeforeOpeningDoesNotAffectHalfOpenState(CallOutcome lateOutcome) {
    loadBreaker(OPEN_ON_FIRST_FAILURE);
    Permit slowCallPermit = client.assertAdmitted();
    openAndAdvancePastOpenDuration();
    client.assertAdmitted();
    breaker.recordOutcome(slowCallPermit, lateOutcome);
    client.assertRejected();
    assertThat(transitions).containsExactly(OPEN, HALF_OPEN);
  }

  @Test
  void reloadKeepsCircuitOpenWithNewDuration() {
    loadBreaker(OPEN_ON_FIRST_FAILURE);
    recordCalls(1, FAILURE);
    loadBreaker("open-for = 5s");
    assertThat(client.assertRejected().retryAfterNanos).isEqualTo(5 * SECOND);
  }

  @Test
  void closesAfterReloadLowersProbeCount() {
    loadBreaker("consecutive-failures = 1, probes = 5");
    openAndAdvancePastOpenDuration();
    recordCalls(3, SUCCESS);
    loadBreaker("probes = 2");
    recordCalls(1, SUCCESS);
    assertThat(transitions).endsWith(CLOSED);
  }

  @Test
  void changingPerResetsState() {
    loadBreaker(OPEN_ON_FIRST_FAILURE);
    recordCalls(1, FAILURE);
    loadBreaker(OPEN_ON_FIRST_FAILURE + ", per = arg.0");
    assertThat(client.tryCall()).isTrue();
  }

  @Test
  void forceOverridesCallOutcomes() {
    loadBreaker(OPEN_ON_FIRST_FAILURE + ", force = closed");
    recordCalls(50, FAILURE);
    loadBreaker(OPEN_ON_FIRST_FAILURE + ", force = open");
    clock.advance(DAY);
    assertThat(breaker.describeRejection(client.assertRejected())).contains("forced open");
    loadBreaker(OPEN_ON_FIRST_FAILURE);
    assertThat(client.attemptCalls(5)).isEqualTo(5);
  }

  @Test
  void openCircuitIsIsolatedPerKeyAndSurvivesEviction() {
    loadBreaker(OPEN_ON_FIRST_FAILURE + ", per = arg.0, max-keys = 50");
    recordCalls(1, FAILURE);
    for (int i = 0; i < 5000; i++) {
      breaker.recordOutcome(createClient("host-" + i).assertAdmitted(), SUCCESS);
    }
    assertThat(client.tryCall()).isFalse();
  }

  @Test
  void admitsExactlyProbeCountUnderConcurrency() throws Exception {
    loadBreaker("consecutive-failures = 1");
    openAndAdvancePastOpenDuration();
    assertThat(ConcurrentRunner.runAndSum(4, thread -> client.attemptCalls(2000))).isEqualTo(3);
    assertThat(transitions).containsExactly(OPEN, HALF_OPEN);
  }

  @Test
  void countsEverySuccessUnderConcurrency() throws Exception {
    loadBreaker("consecutive-failures = off, failure-rate = 20%");
    ConcurrentRunner.runAndSum(
        4,
        thread -> {
          recordCalls(5000, SUCCESS);
          return 0;
        });
    recordCalls(4999, FAILURE);
    assertThat(transitions).isEmpty();
    recordCalls(1, FAILURE);
    assertThat(transitions).containsExactly(OPEN);
  }
}
