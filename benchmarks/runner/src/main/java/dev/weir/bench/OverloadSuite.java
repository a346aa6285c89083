package dev.weir.bench;

import dev.weir.bench.OpenLoopGenerator.TimedRequest;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.Predicate;

/**
 * Measures a real Tomcat at three times its capacity: with {@code auto}, with Sentinel, and
 * unprotected.
 */
final class OverloadSuite implements Suite {
  private enum Protection {
    WEIR,
    SENTINEL,
    NONE
  }

  /** The capacity of an unprotected server, and its p99 latency without queueing. */
  private record Baseline(double capacity, double p99Nanos) {}

  private static final int GRACE_SECONDS = 5;

  @Override
  public String getName() {
    return "overload";
  }

  @Override
  public void run(RunMode runMode, Predicate<String> rowFilter) throws Exception {
    int halfLoadSeconds = runMode.select(1, 3, 5);
    int overloadSeconds = runMode.select(6, 13, 25);
    int recoverySeconds = runMode.select(1, 4, 8);
    MarkdownTable table =
        new MarkdownTable(
            "Tomcat at three times its capacity",
            "%d s at half load, %d s at 3x and %d s at half load. Goodput and p99 are from %d s into the overload; a caller times out after 2 s."
                .formatted(halfLoadSeconds, overloadSeconds, recoverySeconds, GRACE_SECONDS),
            "Bottleneck and protection",
            "Capacity, calls a second",
            "Goodput, % of capacity",
            "p99 ÷ unloaded",
            "Lost at half load, %",
            "Last loss after the overload, s");
    for (String path : List.of("pool", "cpu")) {
      Baseline baseline = null;
      for (Protection protection : Protection.values()) {
        String name = path + ", " + protection.name().toLowerCase(Locale.ROOT);
        if (!rowFilter.test(name)) {
          continue;
        }
        baseline = baseline == null ? measureBaseline(path, runMode) : baseline;
        double capacity = baseline.capacity();
        int overloadEndSecond = halfLoadSeconds + overloadSeconds;
        List<TimedRequest> requests;
        try (ForkedJvm server = startServer(protection)) {
          int port = server.awaitPort(OkServer.NAME);
          runClosedLoop(port, path, 1, 1);
          requests =
              OpenLoopGenerator.run(
                  port,
                  "/" + path,
                  overloadEndSecond + recoverySeconds,
                  second ->
                      capacity
                          * (second < halfLoadSeconds || second >= overloadEndSecond ? 0.5 : 3));
        }
        List<TimedRequest> overloadRequests =
            filterByScheduledTime(requests, halfLoadSeconds + GRACE_SECONDS, overloadEndSecond);
        List<TimedRequest> halfLoadRequests = filterByScheduledTime(requests, 0, halfLoadSeconds);
        table.printRow(
            name,
            (int) capacity,
            100
                * filterSuccessful(overloadRequests).size()
                / (capacity * (overloadSeconds - GRACE_SECONDS)),
            formatAdmittedP99(overloadRequests, baseline.p99Nanos()),
            100.0
                * (halfLoadRequests.size() - filterSuccessful(halfLoadRequests).size())
                / halfLoadRequests.size(),
            filterByScheduledTime(requests, overloadEndSecond, overloadEndSecond + recoverySeconds)
                .stream()
                .filter(request -> request.status != 200)
                .mapToDouble(request -> request.scheduledNanos / 1e9 - overloadEndSecond)
                .max()
                .orElse(0));
      }
    }
  }

  private static ForkedJvm startServer(Protection protection) throws IOException {
    return new ForkedJvm(
        protection == Protection.WEIR
            ? List.of(
                BenchmarkFiles.getAgentOption(
                    BenchmarkFiles.writeRulesFile(1, i -> "inbound = \"/**\", concurrency = auto")))
            : List.of(),
        BottleneckServer.getProgramArguments(protection == Protection.SENTINEL));
  }

  private static Baseline measureBaseline(String path, RunMode runMode) throws Exception {
    try (ForkedJvm server = startServer(Protection.NONE)) {
      int port = server.awaitPort(OkServer.NAME);
      int durationSeconds = runMode.select(1, 2, 4);
      runClosedLoop(port, path, 16, 1);
      int completedCount = runClosedLoop(port, path, 16, durationSeconds).size();
      return new Baseline(
          (double) completedCount / durationSeconds,
          computeP99(runClosedLoop(port, path, 1, durationSeconds)));
    }
  }

  /**
   * Runs {@code clientCount} clients that each wait for a response before the next request. Returns
   * the latencies of the calls that finished within {@code durationSeconds}.
   */
  private static List<Long> runClosedLoop(
      int port, String path, int clientCount, int durationSeconds) throws Exception {
    long endNanos = System.nanoTime() + durationSeconds * 1_000_000_000L;
    List<Long> latenciesNanos = Collections.synchronizedList(new ArrayList<>());
    Callable<Void> client =
        () -> {
          try (KeepAliveConnection connection = new KeepAliveConnection(port)) {
            for (long startNanos = System.nanoTime();
                startNanos < endNanos;
                startNanos = System.nanoTime()) {
              connection.send(KeepAliveConnection.encodeRequest("GET /" + path));
              if (System.nanoTime() < endNanos) {
                latenciesNanos.add(System.nanoTime() - startNanos);
              }
            }
          }
          return null;
        };
    ExecutorService executor = Executors.newFixedThreadPool(clientCount);
    try {
      for (Future<Void> future : executor.invokeAll(Collections.nCopies(clientCount, client))) {
        future.get();
      }
    } finally {
      executor.shutdown();
    }
    return latenciesNanos;
  }

  private static List<TimedRequest> filterByScheduledTime(
      List<TimedRequest> requests, int fromSecond, int toSecond) {
    return requests.stream()
        .filter(request ->
            request.scheduledNanos >= fromSecond * 1e9 && request.scheduledNanos < toSecond * 1e9)
        .toList();
  }

  private static List<TimedRequest> filterSuccessful(List<TimedRequest> requests) {
    return requests.stream().filter(request -> request.status == 200).toList();
  }

  /** A call that timed out was not rejected, so it counts as admitted. */
  private static String formatAdmittedP99(List<TimedRequest> requests, double baselineNanos) {
    double p99 =
        computeP99(
            requests.stream()
                .filter(request -> request.status == 200 || request.status == 0)
                .map(request ->
                    request.status == 0 ? OpenLoopGenerator.TIMEOUT_NANOS : request.latencyNanos)
                .toList());
    return (p99 >= OpenLoopGenerator.TIMEOUT_NANOS ? "over " : "")
        + MarkdownTable.formatRatio(p99, baselineNanos);
  }

  private static double computeP99(List<Long> latenciesNanos) {
    return latenciesNanos.stream()
        .sorted()
        .skip(latenciesNanos.size() * 99L / 100)
        .mapToDouble(Long::doubleValue)
        .findFirst()
        .orElse(Double.NaN);
  }
}
