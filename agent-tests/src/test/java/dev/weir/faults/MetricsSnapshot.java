package dev.weir.faults;

import dev.weir.harness.TestHttpClient;
import java.io.IOException;
import java.util.List;

/** One scrape of the admin port. */
record MetricsSnapshot(List<String> lines) {
  static MetricsSnapshot scrape(TestHttpClient adminClient)
      throws IOException, InterruptedException {
    return new MetricsSnapshot(adminClient.get("/metrics").body().lines().toList());
  }

  /**
   * Sums the series of {@code metricName} whose line contains each of {@code labels}, given in
   * exposition format.
   */
  long sumSeries(String metricName, String... labels) {
    return lines.stream()
        .filter(line -> line.startsWith(metricName + "{") || line.startsWith(metricName + " "))
        .filter(line -> List.of(labels).stream().allMatch(line::contains))
        .mapToLong(line -> (long) Double.parseDouble(line.substring(line.lastIndexOf(' ') + 1)))
        .sum();
  }

  long getInternalErrorCount() {
    return sumSeries("weir_internal_errors_total");
  }
}
