package dev.weir.admin;

import com.grack.nanojson.JsonStringWriter;
import com.grack.nanojson.JsonWriter;
import dev.weir.admin.http.AdminResponse;
import dev.weir.admin.http.Endpoint;
import dev.weir.admin.http.QueryParameters;
import dev.weir.engine.Engine;
import dev.weir.engine.metrics.RuleMetricsSnapshot;
import dev.weir.event.Event;
import dev.weir.event.EventPublisher;
import dev.weir.event.HealthStatus;
import dev.weir.event.InternalErrors;
import dev.weir.guard.Gauge;
import dev.weir.guard.bulkhead.BulkheadGauges;
import dev.weir.guard.circuitbreaker.CircuitBreakerGauges;
import dev.weir.rule.EnforcementMode;
import dev.weir.rule.text.TextFormat;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Serves the data that the admin page and the {@code status} command display. */
final class StatusEndpoint implements Endpoint {
  private static final int MAX_HISTORY_RULES = 50;
  private static final int MAX_PATTERNS = 10;
  private static final int MAX_KEYS = 5;

  private static final class Row {
    final RuleMetricsSnapshot snapshot;
    final MetricsDelta recent;
    final RuleSummary.State state;

    Row(RuleMetricsSnapshot snapshot, MetricsDelta recent) {
      this.snapshot = snapshot;
      this.recent = recent;
      state = RuleSummary.getState(snapshot, recent);
    }
  }

  private final Engine engine;
  private final MetricsHistory history;
  private final String rulesFile;
  private final String startTime = formatCurrentTime();

  StatusEndpoint(Engine engine, MetricsHistory history, String rulesFile) {
    this.engine = engine;
    this.history = history;
    this.rulesFile = rulesFile;
  }

  private static String formatCurrentTime() {
    return Instant.ofEpochMilli(System.currentTimeMillis()).toString();
  }

  @Override
  public AdminResponse handleGet(QueryParameters query) {
    List<String> chartedRuleNames = query.getValues("history");
    if (chartedRuleNames.size() > MAX_HISTORY_RULES) {
      return AdminResponse.ofText(
          400, "Ask for the history of at most " + MAX_HISTORY_RULES + " rules.\n");
    }
    JsonStringWriter json = JsonWriter.string().object();
    json.value("time", formatCurrentTime())
        .value("countingSince", startTime)
        .value("file", rulesFile);
    json.value("redis", TextFormat.formatEnum(HealthStatus.getRedisState()))
        .value("internalErrors", InternalErrors.getCount());
    json.value("historyStepMs", MetricsHistory.STEP_MILLIS);
    writeEvents(json, "rejections", HealthStatus.getUnresolvedRejections());
    writeEvents(json, "events", EventPublisher.getRecentEvents());
    json.array("rules");
    for (Row row : createRows()) {
      writeRule(json.object(), row);
      if (chartedRuleNames.contains(row.snapshot.rule.name)) {
        writeSeries(json, history.getSeries(row.snapshot.rule.name));
      }
      json.end();
    }
    return AdminResponse.ofJson(json.end().end().done());
  }

  /** Returns a row for each rule, sorted by state and then by name. */
  private List<Row> createRows() {
    long nowNanos = System.nanoTime();
    List<Row> rows = new ArrayList<>();
    for (RuleMetricsSnapshot snapshot : engine.getMetricsSnapshots()) {
      rows.add(new Row(snapshot, history.getRecentDelta(snapshot, nowNanos)));
    }
    rows.sort(Comparator.comparing(row -> row.state));
    return rows;
  }

  private static void writeEvents(JsonStringWriter json, String name, List<Event> events) {
    json.array(name);
    for (Event event : events) {
      EventJson.writeFields(json.object(), event).end();
    }
    json.end();
  }

  private static void writeRule(JsonStringWriter json, Row row) {
    RuleMetricsSnapshot snapshot = row.snapshot;
    json.value("name", snapshot.rule.name).value("state", TextFormat.formatEnum(row.state));
    json.value("mode", snapshot.mode.toString()).value("matched", snapshot.hasMatched());
    json.value("target", snapshot.rule.selector.target.toString()).array("patterns");
    snapshot.rule.selector.patterns.stream()
        .limit(MAX_PATTERNS)
        .forEach(pattern -> json.value(pattern.toString()));
    json.end().array("guards", RuleSummary.describeGuards(snapshot));
    writeTotals(json, snapshot);
    json.object("recent")
        .value("admitted", roundOrNull(row.recent.admittedRate))
        .value("refused", roundOrNull(row.recent.rejectedRate))
        .value("failed", roundOrNull(row.recent.failedRate))
        .value("meanMs", roundOrNull(row.recent.meanMillis))
        .value("p99Ms", roundOrNull(row.recent.p99Millis))
        .end();
    json.value("inFlight", snapshot.inFlightCount)
        .value("limit", snapshot.gauges.get(BulkheadGauges.LIMIT));
    writeBreakers(json, snapshot.gauges);
    json.array("mostRefused");
    snapshot
        .getTopRejectedKeys(MAX_KEYS)
        .forEach((key, count) -> json.object().value("key", key).value("refusals", count).end());
    json.end();
  }

  private static void writeTotals(JsonStringWriter json, RuleMetricsSnapshot snapshot) {
    json.object("totals")
        .value("admitted", snapshot.admittedCount)
        .value("succeeded", snapshot.successCount)
        .value("failed", snapshot.failureCount)
        .value("cancelled", snapshot.cancellationCount)
        .value("refused", snapshot.getRejectedCount(EnforcementMode.ENFORCE))
        .value("wouldRefuse", snapshot.getRejectedCount(EnforcementMode.OBSERVE))
        .value("retries", snapshot.retryCount)
        .value("fallbacks", snapshot.fallbackCount)
        .value("timeouts", snapshot.timeoutCount)
        .value("skipped", snapshot.skipCounts.values().stream().mapToLong(Long::longValue).sum())
        .end();
  }

  private static void writeBreakers(JsonStringWriter json, Map<Gauge, Integer> gauges) {
    if (!gauges.containsKey(CircuitBreakerGauges.CLOSED)) {
      json.nul("breakers");
    } else {
      json.object("breakers")
          .value("closed", gauges.get(CircuitBreakerGauges.CLOSED))
          .value("open", gauges.get(CircuitBreakerGauges.OPEN));
      json.value("halfOpen", gauges.get(CircuitBreakerGauges.HALF_OPEN)).end();
    }
  }

  private static void writeSeries(JsonStringWriter json, Map<String, float[]> series) {
    json.object("history");
    series.forEach((name, points) -> {
      json.array(name);
      for (float point : points) {
        json.value(roundOrNull(point));
      }
      json.end();
    });
    json.end();
  }

  private static @Nullable Double roundOrNull(double value) {
    return Double.isNaN(value) ? null : Math.round(value * 1000) / 1000.0;
  }
}
