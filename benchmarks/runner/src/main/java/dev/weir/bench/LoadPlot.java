package dev.weir.bench;

import dev.weir.simulation.SimulatedServer;
import dev.weir.simulation.SimulationConfig;
import dev.weir.simulation.SimulationResults;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.function.DoubleUnaryOperator;
import java.util.function.ToDoubleFunction;

/** Plots goodput and p99 latency against load, for one simulated server. */
public final class LoadPlot {
  private static final double[] LOADS = {0.25, 0.5, 0.8, 0.9, 1, 1.1, 1.25, 1.5, 2, 2.5, 3, 4};
  private static final String[] STROKES = {
    "stroke='#0072b2' stroke-width='3'",
    "stroke='#d55e00' stroke-width='2' stroke-dasharray='7 3'",
    "stroke='#009e73' stroke-width='2' stroke-dasharray='2 3'",
    "stroke='#777' stroke-width='1.5'"
  };
  private static final int START_SECOND = 15;
  private static final int DURATION_SECONDS = 300;
  private static final int PANEL_WIDTH = 310;
  private static final int PANEL_TOP = 36;
  private static final int PANEL_HEIGHT = 200;

  private final StringBuilder svg = new StringBuilder();
  private final List<List<SimulationResults>> resultsByLimiter =
      Arrays.stream(SimulatedLimiter.values()).map(LoadPlot::simulateEachLoad).toList();

  private LoadPlot() {}

  private static List<SimulationResults> simulateEachLoad(SimulatedLimiter limiter) {
    return Arrays.stream(LOADS)
        .mapToObj(load ->
            SimulatedServer.run(
                SimulationConfig.createSteadyLoad(load),
                DURATION_SECONDS,
                1000,
                limiter::createPolicy))
        .toList();
  }

  public static void main(String[] args) throws IOException {
    boolean isPublished = RunMode.valueOf(args[0]) == RunMode.FULL;
    Path outputFile =
        (isPublished ? BenchmarkFiles.ROOT.resolve("docs") : BenchmarkFiles.getTempDirectory())
            .resolve("overload.svg");
    Files.writeString(outputFile, new LoadPlot().renderSvg());
    System.out.println("\nWrote " + outputFile);
  }

  private String renderSvg() {
    appendLine(
        "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 760 320' font-family='sans-serif' font-size='12'>");
    appendLine("<title>Goodput and p99 against load</title>");
    appendLine("<rect width='760' height='320' fill='#fff'/>");
    drawPanel(
        50,
        "Goodput, % of capacity",
        List.of(0, 25, 50, 75, 100),
        value -> value / 100,
        results -> results.getGoodputPercent(START_SECOND, DURATION_SECONDS));
    drawPanel(
        430,
        "p99 of admitted calls, × unloaded",
        List.of(1, 2, 5, 20, 50, 200),
        value -> Math.log(value / 0.8) / Math.log(250 / 0.8),
        results -> results.getP99Ratio(START_SECOND, DURATION_SECONDS));
    List<SimulatedLimiter> limiters = List.of(SimulatedLimiter.values());
    for (int i = 0; i < limiters.size(); i++) {
      int x = 140 + 125 * i;
      appendLine("<path d='M%d 300h30' %s/>", x, STROKES[i]);
      appendLine("<text x='%d' y='304'>%s</text>", x + 36, limiters.get(i).title);
    }
    appendLine("</svg>");
    return svg.toString();
  }

  /** Draws one chart. {@code scale} maps a value to its relative height, from 0 to 1. */
  private void drawPanel(
      int left,
      String title,
      List<Integer> ticks,
      DoubleUnaryOperator scale,
      ToDoubleFunction<SimulationResults> metric) {
    DoubleUnaryOperator toY = value -> PANEL_TOP + PANEL_HEIGHT * (1 - scale.applyAsDouble(value));
    appendLine("<text x='%d' y='20' font-weight='bold'>%s</text>", left, title);
    for (int tick : ticks) {
      double y = toY.applyAsDouble(tick);
      appendLine("<path d='M%d %.0fh%d' stroke='#ddd'/>", left, y, PANEL_WIDTH);
      appendLine("<text x='%d' y='%.0f' text-anchor='end'>%d</text>", left - 6, y + 4, tick);
    }
    for (int load = 0; load <= 4; load++) {
      appendLine(
          "<text x='%d' y='254' text-anchor='middle'>%d×</text>",
          left + load * PANEL_WIDTH / 4, load);
    }
    appendLine(
        "<text x='%d' y='272' text-anchor='middle'>Load ÷ capacity</text>", left + PANEL_WIDTH / 2);
    for (int limiterIndex = resultsByLimiter.size() - 1; limiterIndex >= 0; limiterIndex--) {
      StringBuilder points = new StringBuilder();
      for (int i = 0; i < LOADS.length; i++) {
        double y =
            toY.applyAsDouble(metric.applyAsDouble(resultsByLimiter.get(limiterIndex).get(i)));
        points.append(
            String.format(Locale.ROOT, "%.0f,%.1f ", left + LOADS[i] * PANEL_WIDTH / 4, y));
      }
      appendLine(
          "<polyline points='%s' fill='none' %s/>",
          points.toString().strip(), STROKES[limiterIndex]);
    }
  }

  @SuppressWarnings("AnnotateFormatMethod")
  private void appendLine(String format, Object... values) {
    svg.append(String.format(Locale.ROOT, format, values)).append('\n');
  }
}
