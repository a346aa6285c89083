package dev.weir.bench;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Compares the throughput of several servers with that of the first. Closing it stops all of them.
 */
final class ThroughputComparison implements AutoCloseable {
  private static final int ROUND_MILLIS = 150;

  private final RunMode runMode;
  private final Map<String, LoadGenerator> loadGenerators = new LinkedHashMap<>();

  ThroughputComparison(RunMode runMode) {
    this.runMode = runMode;
  }

  /** Adds a server to the comparison, and warms it up. */
  void addServer(String name, LoadGenerator loadGenerator) throws Exception {
    loadGenerators.put(name, loadGenerator);
    loadGenerator.runFor(runMode.select(50, 4000, 7000));
  }

  void removeServer(String name) {
    loadGenerators.remove(name).close();
  }

  /** Prints a table, and returns each server's requests per second by name. */
  Map<String, Double> run(String title, String note, int roundCount) throws Exception {
    List<String> names = new ArrayList<>(loadGenerators.keySet());
    List<InterleavedRounds.Measurement> variants = new ArrayList<>();
    double[] cpuMicros = new double[names.size()];
    for (LoadGenerator loadGenerator : loadGenerators.values()) {
      int index = variants.size();
      variants.add(() -> {
        double[] measurements = loadGenerator.runFor(ROUND_MILLIS);
        // Use the mean, because process CPU time is counted in ticks that are a large fraction of a
        // round.
        cpuMicros[index] += measurements[1] / roundCount;
        return measurements;
      });
    }
    double[][] medians = InterleavedRounds.measureMedians(roundCount, variants);
    MarkdownTable table =
        new MarkdownTable(
            title,
            "%s %d keep-alive connections from the same machine; medians of %d interleaved rounds."
                .formatted(note, LoadGenerator.CONNECTION_COUNT, roundCount),
            "Server",
            "Requests a second",
            "÷ " + names.get(0),
            "Server CPU, µs a request");
    Map<String, Double> rates = new LinkedHashMap<>();
    for (int i = 0; i < names.size(); i++) {
      table.printRow(
          names.get(i),
          medians[i][0],
          MarkdownTable.formatRatio(medians[i][0], medians[0][0]),
          cpuMicros[i]);
      rates.put(names.get(i), medians[i][0]);
    }
    return rates;
  }

  @Override
  public void close() {
    loadGenerators.values().forEach(LoadGenerator::close);
  }
}
