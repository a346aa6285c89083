package dev.weir.bench;

import java.io.IOException;
import java.util.function.Predicate;

/** Measures how late timeouts fire when many calls are blocked at once. */
final class TimeoutSuite implements Suite {
  @Override
  public String getName() {
    return "timeout";
  }

  @Override
  public void run(RunMode runMode, Predicate<String> rowFilter) throws IOException {
    int inFlightCount = runMode.select(20, 1000, 1000);
    MarkdownTable table =
        new MarkdownTable(
            "How late a timeout fires",
            ("%,d calls hang under `timeout = %dms`, begun evenly, and each is made again when it"
                    + " ends. Lateness runs from before the call to the app's having the exception.")
                .formatted(inFlightCount, TimeoutLatenessMain.TIMEOUT_MILLIS),
            "Call",
            "Timeouts",
            "p50, ms",
            "p99, ms",
            "Max, ms",
            "Peak Weir threads");
    for (TimeoutLatenessMain.CallKind kind : TimeoutLatenessMain.CallKind.values()) {
      if (rowFilter.test(kind.title)) {
        try (UnresponsiveServer server = new UnresponsiveServer()) {
          double[] measurements =
              ForkedJvm.measureUnderRule(
                  kind.target + ", timeout = " + TimeoutLatenessMain.TIMEOUT_MILLIS + "ms",
                  TimeoutLatenessMain.class,
                  kind,
                  server.getPort(),
                  inFlightCount,
                  runMode.select(0, 4, 7),
                  runMode.select(1, 4, 10));
          table.printRow(
              kind.title,
              (int) measurements[0],
              measurements[1],
              measurements[2],
              measurements[3],
              (int) measurements[4]);
        }
      }
    }
  }
}
