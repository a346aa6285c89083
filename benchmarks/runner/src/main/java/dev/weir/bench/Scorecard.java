package dev.weir.bench;

import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;

/**
 * Compares Weir's results with their goals. Suites add rows while they run, and it is printed last.
 */
final class Scorecard {
  private static final List<Object[]> ROWS = new ArrayList<>();

  /**
   * Weir's value and a peer's from the same run. Each {@code record} method adds a scorecard row.
   */
  record Comparison(
      String workload, String unit, double weirValue, String peerName, double peerValue) {
    void recordSpeedupGoal(double factor) {
      addRow(
          MarkdownTable.formatRatio(peerValue, weirValue) + " faster",
          formatPlain(factor) + "x faster",
          peerValue / weirValue >= factor);
    }

    void recordMinRatioGoal(double ratio) {
      addRow(
          formatPreciseRatio(),
          "at least " + formatPlain(ratio) + "x",
          weirValue / peerValue >= ratio);
    }

    void recordMaxRatioGoal(double ratio) {
      addRow(
          formatPreciseRatio(),
          "at most " + formatPlain(ratio) + "x",
          weirValue / peerValue <= ratio);
    }

    void recordMaxOverheadGoal(double maxOverhead) {
      double overhead = weirValue - peerValue;
      addRow(
          (overhead < 0 ? "" : "+") + formatValue(overhead),
          "at most +" + formatPlain(maxOverhead) + " " + unit,
          overhead <= maxOverhead);
    }

    /**
     * Records a goal of zero. A value below 1 meets it, as for the mean bytes allocated per call.
     */
    void recordZeroGoal() {
      addRow("", "none", weirValue < 1);
    }

    void recordWithoutGoal() {
      addRow(formatPreciseRatio(), "", "");
    }

    private String formatPreciseRatio() {
      return String.format(Locale.ROOT, "%.3fx", weirValue / peerValue);
    }

    private void addRow(String ratio, String goal, boolean isMet) {
      addRow(ratio, goal, isMet ? "met" : "missed");
    }

    private void addRow(String ratio, String goal, String result) {
      ROWS.add(
          new Object[] {
            workload,
            TargetJdk.getVersion(),
            formatValue(weirValue),
            peerName,
            formatValue(peerValue),
            ratio,
            goal,
            result
          });
    }

    private String formatValue(double value) {
      return MarkdownTable.formatCell(value) + " " + unit;
    }
  }

  private Scorecard() {}

  /** Prints the rows grouped by workload, with one row for each JDK. */
  static void print() {
    MarkdownTable table =
        new MarkdownTable(
            "Goals",
            "Each row's two values are from the same run. A row is left out on a JDK where its app does not run.",
            "Work",
            "JDK",
            "Weir",
            "Compared with",
            "Peer value",
            "Weir vs. peer",
            "Goal",
            "Result");
    List<Object> workloads = ROWS.stream().map(row -> row[0]).distinct().toList();
    ROWS.stream()
        .sorted(Comparator.comparingInt(row -> workloads.indexOf(row[0])))
        .forEach(table::printRow);
  }

  private static String formatPlain(double number) {
    return BigDecimal.valueOf(number).stripTrailingZeros().toPlainString();
  }
}
