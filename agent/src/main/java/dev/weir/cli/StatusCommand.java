package dev.weir.cli;

import com.grack.nanojson.JsonArray;
import com.grack.nanojson.JsonObject;
import dev.weir.rule.text.TextFormat;
import java.io.PrintWriter;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.stream.Collectors;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Spec;

/** The {@code status} command. */
@Command(
    name = "status",
    description = {
      "Prints what each rule is doing, from a running app's admin port.",
      "Rates and latency cover the last ten seconds or so; P99 is an upper bound."
    })
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class StatusCommand implements Callable<Integer> {
  private static final int MAX_EVENTS = 10;
  private static final String[] COLUMN_HEADERS =
      "RULE,STATE,ADMITTED/S,REFUSED/S,FAILED/S,MEAN MS,P99 MS,IN FLIGHT,ADMITTED,REFUSED,FAILED"
          .split(",", -1);

  /** The leading columns that hold text rather than numbers. */
  private static final int LEFT_ALIGNED_COLUMN_COUNT = 2;

  @Spec private CommandSpec command;
  @Mixin private AdminClient adminClient;

  @Override
  public Integer call() throws CommandException {
    JsonObject status = adminClient.fetchJson("status.json", "countingSince");
    List<JsonObject> rules = toJsonObjects(status.getArray("rules"));
    printLine(TextFormat.formatCount(rules.size(), "rule") + " from " + status.getString("file"));
    printWarnings(status);
    printLine("");
    printTable(rules);
    printSection("Most refused:", formatTopRejectedKeys(rules));
    printSection(
        "Recent events:",
        toJsonObjects(status.getArray("events")).stream()
            .limit(MAX_EVENTS)
            .map(StatusCommand::formatEvent)
            .collect(Collectors.toList()));
    return 0;
  }

  private void printWarnings(JsonObject status) {
    for (JsonObject rejection : toJsonObjects(status.getArray("rejections"))) {
      printSection(
          formatEvent(rejection), Arrays.asList(rejection.getString("details").split("\n", -1)));
    }
    if ("down".equals(status.getString("redis"))) {
      printLine("Redis is unreachable.");
    }
    long errorCount = status.getLong("internalErrors");
    if (errorCount > 0) {
      printLine(
          "Weir has had "
              + TextFormat.formatCount(errorCount, "internal error")
              + "; see its log.");
    }
  }

  private void printTable(List<JsonObject> rules) {
    List<String[]> rows = new ArrayList<>();
    rows.add(COLUMN_HEADERS);
    rules.forEach(rule -> rows.add(formatRow(rule)));
    StringBuilder format = new StringBuilder();
    for (int i = 0; i < COLUMN_HEADERS.length; i++) {
      int width = 0;
      for (String[] row : rows) {
        width = Math.max(width, row[i].length());
      }
      format
          .append(i == 0 ? "%" : "  %")
          .append(i < LEFT_ALIGNED_COLUMN_COUNT ? -width : width)
          .append('s');
    }
    rows.forEach(row -> printLine(String.format(format.toString(), (Object[]) row)));
  }

  private static String[] formatRow(JsonObject rule) {
    JsonObject recent = rule.getObject("recent");
    JsonObject totals = rule.getObject("totals");
    return new String[] {
      rule.getString("name"),
      rule.getString("state") + ("observe".equals(rule.getString("mode")) ? " (observing)" : ""),
      formatNumber(recent, "admitted"),
      formatNumber(recent, "refused"),
      formatNumber(recent, "failed"),
      formatNumber(recent, "meanMs"),
      formatNumber(recent, "p99Ms"),
      rule.getLong("inFlight") + (rule.isNull("limit") ? "" : "/" + rule.getLong("limit")),
      Long.toString(totals.getLong("admitted")),
      Long.toString(totals.getLong("refused") + totals.getLong("wouldRefuse")),
      Long.toString(totals.getLong("failed"))
    };
  }

  private static String formatNumber(JsonObject numbers, String name) {
    return numbers.isNull(name)
        ? "-"
        : BigDecimal.valueOf(numbers.getDouble(name))
            .round(new MathContext(3))
            .stripTrailingZeros()
            .toPlainString();
  }

  private static List<String> formatTopRejectedKeys(List<JsonObject> rules) {
    List<String> lines = new ArrayList<>();
    for (JsonObject rule : rules) {
      for (JsonObject key : toJsonObjects(rule.getArray("mostRefused"))) {
        String rejections = TextFormat.formatCount(key.getLong("refusals"), "call");
        lines.add(rule.getString("name") + ": " + key.getString("key") + ", " + rejections);
      }
    }
    return lines;
  }

  private static String formatEvent(JsonObject event) {
    return (event.getString("time") + " [" + event.getString("level") + "] ")
        + event.getString("text")
        + (event.isNull("traceId") ? "" : " (trace " + event.getString("traceId") + ")");
  }

  private void printSection(String title, List<String> lines) {
    if (!lines.isEmpty()) {
      printLine("");
      printLine(title);
      lines.forEach(line -> printLine("  " + line));
    }
  }

  /** Sanitizes {@code line}, so that a response cannot inject terminal control sequences. */
  private void printLine(String line) {
    PrintWriter out = command.commandLine().getOut();
    out.println(TextFormat.escapeNonPrintable(line));
  }

  private static List<JsonObject> toJsonObjects(JsonArray array) {
    return array.stream().map(JsonObject.class::cast).collect(Collectors.toList());
  }
}
