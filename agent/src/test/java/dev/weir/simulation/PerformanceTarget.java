package dev.weir.simulation;

import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;

/** A metric of a simulation run, and its target value. */
public record PerformanceTarget(
    String name,
    String unit,
    boolean higherIsBetter,
    double target,
    ToDoubleFunction<SimulationResults> metric) {

  public boolean isMetBy(double value) {
    return higherIsBetter ? value >= target : value <= target;
  }

  static PerformanceTarget ofGoodput(String phase, int fromSecond, int toSecond) {
    return new PerformanceTarget(
        "goodput " + phase,
        "%",
        true,
        90,
        results -> results.getGoodputPercent(fromSecond, toSecond));
  }

  static PerformanceTarget ofP99(String phase, int fromSecond, int toSecond) {
    return new PerformanceTarget(
        "p99 " + phase, "x", false, 2, results -> results.getP99Ratio(fromSecond, toSecond));
  }

  static PerformanceTarget ofShedRate(String phase, double target, int fromSecond, int toSecond) {
    return new PerformanceTarget(
        "shed " + phase,
        "%",
        false,
        target,
        results -> results.getShedPercent(fromSecond, toSecond));
  }

  static PerformanceTarget ofRecoveryTime(int fromSecond, int toSecond) {
    return new PerformanceTarget(
        "shedding ends after",
        " s",
        false,
        5,
        results -> results.getRecoverySeconds(fromSecond, toSecond));
  }

  static PerformanceTarget ofHighPrioritySuccess(int fromSecond, int toSecond) {
    return new PerformanceTarget(
        "shed-last succeeded",
        "%",
        true,
        99,
        results -> results.getHighPrioritySuccessPercent(fromSecond, toSecond));
  }

  static PerformanceTarget ofWorstMinuteGoodput(int fromSecond, int minuteCount) {
    return new PerformanceTarget(
        "goodput in the worst minute",
        "%",
        true,
        90,
        results ->
            getMinuteStarts(fromSecond, minuteCount)
                .mapToDouble(s -> results.getGoodputPercent(s, s + 60))
                .min()
                .orElseThrow());
  }

  static PerformanceTarget ofWorstMinuteP99(int fromSecond, int minuteCount) {
    return new PerformanceTarget(
        "p99 in the worst minute",
        "x",
        false,
        2,
        results ->
            getMinuteStarts(fromSecond, minuteCount)
                .mapToDouble(s -> results.getP99Ratio(s, s + 60))
                .max()
                .orElseThrow());
  }

  private static IntStream getMinuteStarts(int fromSecond, int minuteCount) {
    return IntStream.range(0, minuteCount).map(minute -> fromSecond + 60 * minute);
  }
}
