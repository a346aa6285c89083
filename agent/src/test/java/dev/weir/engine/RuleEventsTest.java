package dev.weir.engine;

import static dev.weir.event.Event.Kind.BREAKER_CLOSED;
import static dev.weir.event.Event.Kind.BREAKER_OPENED;
import static dev.weir.event.Event.Kind.BREAKER_STAYS_OPEN;
import static dev.weir.event.Event.Kind.REFUSALS_STARTED;
import static dev.weir.event.Event.Kind.REFUSALS_STOPPED;
import static dev.weir.testing.ManualClock.MINUTE;
import static dev.weir.testing.ManualClock.SECOND;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.event.Event;
import dev.weir.event.EventPublisher;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RuleEventsTest extends EngineFixture {
  private static final String TRACE_ID = "4bf92f3577b34da6a3ce929d0e0e4736";
  private static final TestCall TRACED_REQUEST =
      TestCall.forInbound("/").withHeader("traceparent", "00-" + TRACE_ID + "-00f067aa0ba902b7-01");

  private static final AtomicInteger RULE_COUNTER = new AtomicInteger();

  /** Unique per test, since all engines in this JVM share the buffer of recent events. */
  private final String ruleName = "traced" + RULE_COUNTER.incrementAndGet();

  private List<Event> getEvents() {
    engine.flushLog();
    List<Event> events = new ArrayList<>(EventPublisher.getRecentEvents());
    events.removeIf(event -> !ruleName.equals(event.ruleName));
    Collections.reverse(events);
    return events;
  }

  private List<Event.Kind> getEventKinds() {
    return getEvents().stream().map(event -> event.kind).toList();
  }

  @Test
  void breakerThatStaysOpenPublishesOneWarningThenOneError() {
    loadRules(formatRule(ruleName, "buy", "breaker { consecutive-failures = 1, probes = 1 }"));
    runCallEndingWith(BUY, new IOException());
    assertThat(isCallAdmitted(BUY)).isFalse();
    advanceTime(MINUTE - SECOND);
    runCallEndingWith(BUY, new IOException());
    assertThat(getEventKinds()).containsExactly(BREAKER_OPENED);

    for (int minutes = 0; minutes < 3; minutes++) {
      advanceTime(MINUTE);
      assertThat(getEventKinds()).containsExactly(BREAKER_OPENED, BREAKER_STAYS_OPEN);
    }

    countAdmittedCalls(BUY, 1);
    assertThat(getEventKinds()).containsExactly(BREAKER_OPENED, BREAKER_STAYS_OPEN, BREAKER_CLOSED);
  }

  @Test
  void breakerThatClosesRepeatedlyPublishesNoStaysOpenEvent() {
    loadRules(formatRule(ruleName, "buy", "breaker { consecutive-failures = 1, probes = 1 }"));
    for (int cycle = 0; cycle < 5; cycle++) {
      runCallEndingWith(BUY, new IOException());
      advanceTime(30 * SECOND);
      assertThat(getEventKinds()).endsWith(BREAKER_OPENED).doesNotContain(BREAKER_STAYS_OPEN);
      countAdmittedCalls(BUY, 1);
    }
  }

  @Test
  void continuousRejectionsPublishOneStartAndOneStopEvent() {
    loadRules(formatRule(ruleName, "buy", "limit = 0/s"));
    for (int i = 0; i < 5; i++) {
      countAdmittedCalls(BUY, 100);
      assertThat(getEventKinds()).containsExactly(REFUSALS_STARTED);
      advanceTime(30 * SECOND);
    }
    advanceTime(30 * SECOND);
    assertThat(getEventKinds()).containsExactly(REFUSALS_STARTED, REFUSALS_STOPPED);
  }

  @ParameterizedTest
  @CsvSource({
    "traceparent, 00-" + TRACE_ID + "-00f067aa0ba902b7-01, " + TRACE_ID,
    "b3, " + TRACE_ID + "-e457b5a2e4d86bd1-1, " + TRACE_ID,
    "b3, a3ce929d0e0e4736-e457b5a2e4d86bd1, a3ce929d0e0e4736",
    "x-b3-traceid, A3CE929D0E0E4736, a3ce929d0e0e4736",
    "traceparent, 00-00000000000000000000000000000000-00f067aa0ba902b7-01,",
    "traceparent, 00-<script>alert(1)</script>1234567-00f067aa0ba902b7-01,",
    "x-b3-traceid, a3ce929d0e0e4736 and more,",
    "x-b3-traceid, 0000000000000000,",
    "b3, 0,"
  })
  void rejectionEventHasTraceIdOnlyIfWellFormed(
      String header, String value, String expectedTraceId) {
    loadRules(ruleName + " { inbound = \"/\", limit = 0/s }");

    countAdmittedCalls(TestCall.forInbound("/").withHeader(header, value), 1);

    assertThat(getEvents())
        .singleElement()
        .extracting(event -> event.traceId)
        .isEqualTo(expectedTraceId);
  }

  @Test
  void breakerEventHasTraceIdOfInboundRequest() {
    loadRules(formatRule(ruleName, "buy", "breaker.consecutive-failures = 2"));

    runCallEndingWith(BUY, new IOException());
    runCallWithBody(TRACED_REQUEST, () -> runCallWithBody(BUY, IOException::new));

    assertThat(getEvents())
        .singleElement()
        .extracting(Event::toLogLine)
        .asString()
        .contains(TRACE_ID);
  }

  @Test
  void callEndingAfterItsRequestKeepsTraceId() {
    loadRules(formatRule(ruleName, "buy", "breaker.consecutive-failures = 1"));
    List<Decision> inFlightCalls = new ArrayList<>();
    runCallWithBody(TRACED_REQUEST, () -> inFlightCalls.add(startCall(BUY)));

    inFlightCalls.get(0).call().end(null, new IOException());

    assertThat(getEvents()).singleElement().extracting(event -> event.traceId).isEqualTo(TRACE_ID);
  }

  @Test
  void nextCallOnSameThreadDoesNotInheritTraceId() {
    loadRules(formatRule(ruleName, "buy", "breaker.consecutive-failures = 1"));
    runCallWithBody(TRACED_REQUEST, () -> countAdmittedCalls(BUY, 1));

    runCallEndingWith(BUY, new IOException());

    assertThat(getEvents()).singleElement().extracting(event -> event.traceId).isNull();
  }
}
