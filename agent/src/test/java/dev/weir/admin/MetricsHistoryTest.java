package dev.weir.admin;

import static dev.weir.testing.ManualClock.MILLI;
import static dev.weir.testing.ManualClock.SECOND;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.weir.engine.Engine;
import dev.weir.engine.admission.CallPermits;
import dev.weir.engine.context.ThreadContext;
import dev.weir.engine.jdbc.JdbcTarget;
import dev.weir.engine.metrics.RuleMetricsSnapshot;
import dev.weir.engine.plan.CallAttributes;
import dev.weir.testing.ManualClock;
import dev.weir.testing.TestRules;
import dev.weir.time.AgentScheduler;
import java.sql.SQLTransientConnectionException;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class MetricsHistoryTest {
  private static final AgentScheduler SCHEDULER = new AgentScheduler();

  private final ManualClock clock = new ManualClock();
  private final Engine engine = new Engine(clock, SCHEDULER);
  private final MetricsHistory history = new MetricsHistory(0);
  private long nowNanos;

  private void loadRules(String rules) {
    engine.applyRules(TestRules.parseFile("admin.port = 0, rules { " + rules + " }"));
  }

  private static String formatRule(String name, String guards) {
    return name + " { jdbc = \"jdbc:h2:*\", " + guards + " }\n";
  }

  private void makeCalls(int count, long durationMillis, Throwable thrown) {
    for (int i = 0; i < count; i++) {
      CallPermits permits =
          CallPermits.open(
              ThreadContext.current(),
              JdbcTarget.matchStatement(engine.getRules(), "jdbc:h2:x", null),
              CallAttributes.EMPTY);
      if (permits.admit(CallAttributes.EMPTY) == null) {
        clock.advance(durationMillis * MILLI);
        permits.end(null, thrown);
      }
    }
  }

  private void recordSample() {
    nowNanos += 2 * SECOND;
    history.addSample(engine.getMetricsSnapshots(), nowNanos);
  }

  private RuleSummary.State getState() {
    RuleMetricsSnapshot snapshot = engine.getMetricsSnapshots().get(0);
    return RuleSummary.getState(snapshot, history.getRecentDelta(snapshot, nowNanos));
  }

  @Test
  void eachPointIsDeltaSincePreviousSample() {
    loadRules(formatRule("db", "limit { rate = 1/day, burst = 110 }"));
    makeCalls(90, 20, null);
    makeCalls(10, 400, new SQLTransientConnectionException("lost", "08006"));
    recordSample();
    recordSample();
    makeCalls(30, 20, null);
    recordSample();

    var series = history.getSeries("db");
    assertThat(series.get("admitted")).containsExactly(50, 0, 5);
    assertThat(series.get("refused")).containsExactly(0, 0, 10);
    assertThat(series.get("failed")).containsExactly(5, 0, 0);
    assertThat(series.get("meanMs")[0]).isCloseTo(58, within(0.01f));
    assertThat(series.get("meanMs")[1]).isNaN();
    assertThat(series.get("p99Ms")[0]).isEqualTo(500);
  }

  @Test
  void reportsLatencyBeyondLastBucket() {
    loadRules(formatRule("db", "concurrency = 1"));
    makeCalls(1, 90_000, null);
    recordSample();

    assertThat(history.getSeries("db").get("p99Ms")).containsExactly(90_000);
  }

  @Test
  void chartsLimitChangesAndKeepsOnlyLatestPoints() {
    for (int max = 1; max <= MetricsHistory.MAX_POINTS + 20; max++) {
      loadRules(formatRule("db", "concurrency = " + max));
      makeCalls(1, 1, null);
      recordSample();
    }

    assertThat(history.getSeries("db").get("limit"))
        .hasSize(MetricsHistory.MAX_POINTS)
        .startsWith(21, 22)
        .endsWith(MetricsHistory.MAX_POINTS + 20);
  }

  @Test
  void removedAndReaddedRuleHasNoNegativeRate() {
    loadRules(formatRule("db", "concurrency = 5"));
    makeCalls(100, 1, null);
    recordSample();
    loadRules("");
    loadRules(formatRule("db", "concurrency = 5"));
    makeCalls(2, 1, null);
    recordSample();

    assertThat(history.getSeries("db").get("admitted")).endsWith(1);
  }

  @Test
  void limitsNumberOfChartedRules() {
    int ruleCount = MetricsHistory.MAX_CHARTED_RULES + 10;
    loadRules(
        IntStream.range(0, ruleCount)
            .mapToObj(i -> "r%d { jdbc = \"jdbc:h2:%d\", limit = 0/s }\n".formatted(i, i))
            .collect(Collectors.joining()));
    for (int i = 0; i < ruleCount; i++) {
      var chain = JdbcTarget.matchStatement(engine.getRules(), "jdbc:h2:" + i, null);
      assertThat(
              CallPermits.open(ThreadContext.current(), chain, CallAttributes.EMPTY)
                  .admit(CallAttributes.EMPTY))
          .isNotNull();
    }
    recordSample();

    assertThat(IntStream.range(0, ruleCount).filter(i -> !history.getSeries("r" + i).isEmpty()))
        .hasSize(MetricsHistory.MAX_CHARTED_RULES);
    assertThat(engine.getMetricsSnapshots())
        .allMatch(snapshot -> history.getRecentDelta(snapshot, nowNanos).rejectedRate > 0);
  }

  @Test
  void ruleStateReflectsRecentCalls() {
    loadRules(formatRule("db", "limit { rate = 1/day, burst = 3 }"));
    assertThat(getState()).isEqualTo(RuleSummary.State.NEVER_MATCHED);
    makeCalls(3, 1, null);
    assertThat(getState()).isEqualTo(RuleSummary.State.OK);
    makeCalls(1, 1, null);
    assertThat(getState()).isEqualTo(RuleSummary.State.REFUSING);
    for (int i = 0; i < 6; i++) {
      recordSample();
    }
    assertThat(getState()).isEqualTo(RuleSummary.State.IDLE);
  }
}
