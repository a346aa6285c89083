package dev.weir.admin.alert;

import static dev.weir.event.Event.Kind.BREAKER_CLOSED;
import static dev.weir.event.Event.Kind.BREAKER_OPENED;
import static dev.weir.event.Event.Kind.BREAKER_STAYS_OPEN;
import static dev.weir.event.Event.Kind.REFUSALS_STARTED;
import static dev.weir.testing.ManualClock.SECOND;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.event.Event;
import dev.weir.event.Severity;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class AlertDebouncerTest {
  private final AlertDebouncer debouncer = new AlertDebouncer();
  private final List<String> sentEvents = new ArrayList<>();
  private long nowNanos;

  private void addEvent(String rule, Event.Kind kind) {
    debouncer.addEvent(Event.ofRule(kind, rule, "text", null), nowNanos);
  }

  private void advanceAndPoll(long nanos) {
    nowNanos += nanos;
    AlertBatch batch = debouncer.pollBatch(nowNanos);
    if (batch != null) {
      batch.items.forEach(item -> sentEvents.add(item.event.kind + " +" + item.suppressedCount));
    }
  }

  @Test
  void flappingBreakerSendsFirstEventAndLastAfterDebounce() {
    for (int cycle = 0; cycle < 100; cycle++) {
      addEvent("recs", BREAKER_OPENED);
      advanceAndPoll(20 * SECOND);
      addEvent("recs", BREAKER_CLOSED);
      advanceAndPoll(20 * SECOND);
    }
    assertThat(sentEvents).containsExactly("BREAKER_OPENED +0");

    advanceAndPoll(AlertDebouncer.DEBOUNCE_NANOS);
    assertThat(sentEvents).containsExactly("BREAKER_OPENED +0", "BREAKER_CLOSED +198");
  }

  @Test
  void sendsMoreSevereEventImmediately() {
    addEvent("recs", BREAKER_OPENED);
    advanceAndPoll(SECOND);
    addEvent("recs", BREAKER_STAYS_OPEN);
    advanceAndPoll(0);
    assertThat(sentEvents).containsExactly("BREAKER_OPENED +0", "BREAKER_STAYS_OPEN +0");

    advanceAndPoll(AlertDebouncer.DEBOUNCE_NANOS);
    assertThat(sentEvents).hasSize(2);
  }

  @Test
  void sendsEventImmediatelyAfterDebouncePeriod() {
    addEvent("recs", BREAKER_OPENED);
    advanceAndPoll(AlertDebouncer.DEBOUNCE_NANOS);
    addEvent("recs", BREAKER_OPENED);
    advanceAndPoll(0);
    assertThat(sentEvents).hasSize(2);
  }

  @Test
  void debouncesRulesAndTopicsSeparately() {
    addEvent("recs", BREAKER_OPENED);
    addEvent("pay", BREAKER_OPENED);
    addEvent("recs", REFUSALS_STARTED);
    advanceAndPoll(0);
    assertThat(sentEvents).hasSize(3);
  }

  @Test
  void eventBurstYieldsOneBoundedBatchWithMostSevereEvent() {
    for (int i = 0; i < 5000; i++) {
      addEvent("r" + i, i == 2000 ? BREAKER_STAYS_OPEN : BREAKER_OPENED);
    }

    AlertBatch batch = debouncer.pollBatch(nowNanos);

    assertThat(batch.items).hasSize(AlertBatch.MAX_ITEMS);
    assertThat(batch.omittedCount).isEqualTo(5000 - AlertBatch.MAX_ITEMS);
    assertThat(batch.getMaxSeverity()).isEqualTo(Severity.ERROR);
  }
}
