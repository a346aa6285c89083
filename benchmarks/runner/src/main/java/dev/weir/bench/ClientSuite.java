package dev.weir.bench;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Predicate;

/** Measures the overhead of all guards combined on each HTTP client, against a trivial server. */
final class ClientSuite implements Suite {
  private record Client(String title, Class<? extends Fetcher> fetcherClass, int minJdkVersion) {}

  private static final List<Client> CLIENTS =
      List.of(
          new Client("HttpURLConnection", Fetcher.UrlConnection.class, 8),
          new Client("java.net.http send", JdkFetcher.class, 25),
          new Client("java.net.http sendAsync", JdkFetcher.Async.class, 25),
          new Client("OkHttp 4", Fetcher.OkHttp.class, 8),
          new Client("Apache 4", Fetcher.Apache4.class, 8),
          new Client("Apache 4 async", Fetcher.AsyncApache4.class, 8),
          new Client("Apache 5", Fetcher.Apache5.class, 8),
          new Client("Apache 5 async", Fetcher.AsyncApache5.class, 8));

  private static final String RULE =
      "outbound = \"127.0.0.1\", limit = %d/s, concurrency = 1000, timeout = 10s, retry = 3, breaker { consecutive-failures = 5 }"
          .formatted(Capacity.UNLIMITED.getRate());

  private static final int ROUND_MILLIS = 20;

  @Override
  public String getName() {
    return "clients";
  }

  @Override
  public boolean supportsJava8() {
    return true;
  }

  @Override
  public void run(RunMode runMode, Predicate<String> rowFilter) throws Exception {
    MarkdownTable table =
        new MarkdownTable(
            "HTTP clients on loopback",
            "One caller, under `limit`, `breaker`, `concurrency`, `timeout` and `retry`. Medians of interleaved rounds; CPU and bytes are the client's, for each call.",
            "Client",
            "Payload",
            "Bare, a second",
            "Weir, a second",
            "Ratio",
            "Bare CPU, µs",
            "Weir CPU, µs",
            "Bare bytes",
            "Weir bytes");
    try (PayloadServer server = new PayloadServer()) {
      for (Client client : CLIENTS) {
        if (rowFilter.test(client.title()) && TargetJdk.getVersion() >= client.minJdkVersion()) {
          measureClient(client, server, runMode, table);
        }
      }
    }
  }

  private static void measureClient(
      Client client, PayloadServer server, RunMode runMode, MarkdownTable table) throws Exception {
    Path rulesFile = BenchmarkFiles.writeRulesFile(1, i -> RULE);
    try (ForkedJvm baselineJvm = forkClient(client, server);
        ForkedJvm weirJvm = forkClient(client, server, BenchmarkFiles.getAgentOption(rulesFile))) {
      warmUp(runMode.select(1, 15, 40), baselineJvm, weirJvm);
      // Measure every payload in each round. Otherwise the first would run on the least optimized
      // code.
      List<InterleavedRounds.Measurement> measurements = new ArrayList<>();
      for (Payload payload : Payload.values()) {
        measurements.add(() -> measureRound(baselineJvm, payload));
        measurements.add(() -> measureRound(weirJvm, payload));
      }
      var medians =
          Arrays.asList(InterleavedRounds.measureMedians(runMode.select(1, 11, 25), measurements))
              .iterator();
      for (Payload payload : Payload.values()) {
        double[] baselineResult = medians.next();
        double[] weirResult = medians.next();
        table.printRow(
            client.title(),
            payload.title,
            baselineResult[0],
            weirResult[0],
            MarkdownTable.formatRatio(weirResult[0], baselineResult[0]),
            baselineResult[1],
            weirResult[1],
            baselineResult[2],
            weirResult[2]);
        new Scorecard.Comparison(
                client.title() + ", " + payload.title,
                "a second",
                weirResult[0],
                "Bare",
                baselineResult[0])
            .recordMinRatioGoal(0.97);
      }
      BenchmarkFiles.setRatesToZero(rulesFile);
      BenchmarkChecks.waitUntil(
          "the rule rejected a call",
          () -> weirJvm.sendCommand(Payload.SMALL + " 0").contains("rejected the call"));
    }
  }

  /**
   * Alternates between the JVMs, so that one's JIT compilers have a core while the other makes
   * calls.
   */
  private static void warmUp(int roundCount, ForkedJvm... clientJvms) throws IOException {
    for (int i = 0; i < roundCount; i++) {
      for (ForkedJvm clientJvm : clientJvms) {
        clientJvm.sendCommand(Payload.SMALL + " " + 5 * ROUND_MILLIS);
        clientJvm.sendCommand(Payload.LARGE + " 2");
        clientJvm.sendCommand(Payload.HEADERS + " 5");
      }
    }
  }

  private static ForkedJvm forkClient(Client client, PayloadServer server, String... jvmOptions)
      throws IOException {
    return new ForkedJvm(
        BenchmarkFiles.withFixedHeap(jvmOptions),
        List.of(
            "-cp",
            TargetJdk.getClassPath(),
            ClientLoop.class.getName(),
            client.fetcherClass().getName(),
            server.getOrigin()));
  }

  private static double[] measureRound(ForkedJvm clientJvm, Payload payload) throws IOException {
    return Arrays.stream(clientJvm.sendCommand(payload + " " + ROUND_MILLIS).split(" ", 3))
        .mapToDouble(Double::parseDouble)
        .toArray();
  }
}
