package dev.weir.bench;

import dev.weir.simulation.PerformanceTarget;
import dev.weir.simulation.Scenario;
import dev.weir.simulation.SimulationResults;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;

/** Prints each limiter's results in each scenario, using seeds that were not used for tuning. */
public final class SimulationTable {
  private static final int FIRST_SEED = 1000;
  private static final List<SimulatedLimiter> LIMITERS =
      List.of(SimulatedLimiter.WEIR, SimulatedLimiter.VEGAS, SimulatedLimiter.GRADIENT2);

  private SimulationTable() {}

  public static void main(String[] args) {
    RunMode runMode = RunMode.valueOf(args[0]);
    int seedCount = runMode.select(1, 10, 50);
    int longScenarioSeedCount = runMode.select(1, 2, 10);
    MarkdownTable table =
        new MarkdownTable(
            "Simulated servers",
            "The median and the worst of %d seeds (%d for 30 minutes), and how many missed the target."
                .formatted(seedCount, longScenarioSeedCount),
            "Scenario",
            "Metric",
            "Target",
            "Weir",
            "Vegas",
            "Gradient2");
    for (Scenario scenario : Scenario.values()) {
      List<double[][]> valuesByLimiter =
          LIMITERS.stream()
              .map(limiter ->
                  runScenario(
                      scenario,
                      limiter,
                      scenario == Scenario.LONG ? longScenarioSeedCount : seedCount))
              .toList();
      for (int i = 0; i < scenario.targets.size(); i++) {
        PerformanceTarget check = scenario.targets.get(i);
        List<String> cells = new ArrayList<>();
        cells.add(i == 0 ? scenario.title : "");
        cells.add(check.name());
        cells.add(
            (check.higherIsBetter() ? "≥ " : "≤ ") + formatNumber(check.target()) + check.unit());
        for (double[][] limiterValues : valuesByLimiter) {
          cells.add(formatSummary(check, limiterValues[i]));
        }
        table.printRow(cells.toArray());
      }
    }
  }

  /** Returns the measured values, indexed by check and then by seed. */
  private static double[][] runScenario(
      Scenario scenario, SimulatedLimiter limiter, int seedCount) {
    double[][] measurements = new double[scenario.targets.size()][seedCount];
    for (int seed = 0; seed < seedCount; seed++) {
      SimulationResults results = scenario.run(FIRST_SEED + seed, limiter::createPolicy);
      for (int i = 0; i < measurements.length; i++) {
        measurements[i][seed] = scenario.targets.get(i).metric().applyAsDouble(results);
      }
    }
    return measurements;
  }

  private static String formatSummary(PerformanceTarget check, double[] measurements) {
    double[] sorted = Arrays.stream(measurements).sorted().toArray();
    long missCount = Arrays.stream(measurements).filter(value -> !check.isMetBy(value)).count();
    return formatNumber(sorted[sorted.length / 2])
        + ", "
        + formatNumber(sorted[check.higherIsBetter() ? 0 : sorted.length - 1])
        + (missCount == 0 ? "" : " **(" + missCount + ")**");
  }

  private static String formatNumber(double value) {
    return Double.isInfinite(value)
        ? "none succeeded"
        : String.format(Locale.ROOT, value < 10 ? "%.2f" : "%.1f", value)
            .replaceFirst("\\.?0+$", "");
  }
}
