package dev.weir.guard.registry;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.engine.EngineFixture;
import dev.weir.engine.metrics.RuleMetricsSnapshot;
import dev.weir.guard.GuardType;
import dev.weir.rule.EnforcementMode;
import dev.weir.rule.Rule;
import dev.weir.rule.format.RuleFormatter;
import dev.weir.testing.AdminFixture;
import dev.weir.testing.TestRules;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Isolated;

/** Registers {@link MaxCallsType}, which no production class names. */
@Isolated
class GuardTypesTest extends EngineFixture {
  private static final List<GuardType> BUILT_IN_TYPES = GuardTypes.getAll();

  @BeforeAll
  static void registerType() {
    GuardTypes.setAll(
        Stream.concat(BUILT_IN_TYPES.stream(), Stream.of(new MaxCallsType())).toList());
  }

  @AfterAll
  static void restoreTypes() {
    GuardTypes.setAll(BUILT_IN_TYPES);
  }

  @Test
  void readsAndFormatsGuardInTypeOrder() {
    Rule rule = TestRules.parseMethodRule("limit = 1/s, max-calls = 7, breaker = on");
    String text = RuleFormatter.format(rule);

    assertThat(text).containsSubsequence("breaker {", "max-calls {\n    total = 7\n  }", "limit {");
    assertThat(TestRules.parseFile("rules { " + text + " }").rules).containsExactly(rule);
  }

  @Test
  void rejectsAfterBreakerAndBeforeLimit() {
    String rules = formatRule("a", "buy", "limit = 0/s") + formatRule("b", "buy", "max-calls = 0");
    loadRules(rules);
    assertThat(runAndGetRejection(BUY).getMessage())
        .isEqualTo("rule 'b' rejected the call: max-calls of 0 reached");

    loadRules(rules + formatRule("c", "buy", "breaker.force = open"));
    assertThat(runAndGetRejection(BUY).getGuardName()).isEqualTo("breaker");
  }

  @Test
  void inheritsStateOnReload() {
    loadRules(formatBuyRule("max-calls = 2"));
    assertThat(countAdmittedCalls(BUY, 5)).isEqualTo(2);

    assertThat(loadRules(formatBuyRule("max-calls.total = 2")).changed).isEmpty();
    assertThat(loadRules(formatBuyRule("max-calls = 3")).changed).containsExactly("buying");
    assertThat(countAdmittedCalls(BUY, 5)).isEqualTo(1);
  }

  @Test
  void countsRejectionsAndReportsGauges() {
    loadRules("admin.port = 0", formatBuyRule("max-calls = 2, limit = 9/day"));
    countAdmittedCalls(BUY, 5);

    RuleMetricsSnapshot snapshot = engine.getMetricsSnapshots().getFirst();
    assertThat(snapshot.getRejectedCount(MaxCallsType.NAME, EnforcementMode.ENFORCE)).isEqualTo(3);
    assertThat(snapshot.getRejectedCount("limit", EnforcementMode.ENFORCE)).isZero();
    assertThat(snapshot.gauges).isEqualTo(Map.of(MaxCallsType.USED_CALLS, 2));
  }

  @Test
  void adminPortExportsGuard() throws IOException {
    try (AdminFixture fixture = new AdminFixture()) {
      fixture.loadRules(
          AdminFixture.findFreePort(), "rules { " + formatBuyRule("max-calls = 2") + " }");
      fixture.awaitListening();

      assertThat(fixture.get("/metrics"))
          .contains(
              "weir_refused_total{guard=\"max-calls\",mode=\"enforce\",rule=\"buying\"} 0",
              "weir_used_calls{rule=\"buying\"} 0");
      assertThat(fixture.get("/status.json")).contains("\"guards\":[\"max-calls\"]");
    }
  }
}
