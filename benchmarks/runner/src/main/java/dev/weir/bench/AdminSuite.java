package dev.weir.bench;

import static com.google.common.base.Preconditions.checkState;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.math.Quantiles;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Arrays;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/**
 * Measures the admin port's effect on the throughput of a trivial server, and its response time.
 */
final class AdminSuite implements Suite {
  private static final int SCRAPE_RULE_COUNT = 1000;
  private static final String LIMIT = "limit = " + Capacity.UNLIMITED.getRate() + "/s";

  /** A Tomcat with {@code ruleCount} rules, and the admin port enabled or disabled. */
  private static final class Server implements AutoCloseable {

    final LoadGenerator loadGenerator;
    final int adminPort;

    Server(int ruleCount, String guards, boolean isAdminEnabled) throws IOException {
      try (ServerSocket portProbe = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
        adminPort = portProbe.getLocalPort();
      }
      Path rulesFile =
          BenchmarkFiles.writeRulesFile(ruleCount, i -> "inbound = \"/r/" + i + "\", " + guards);
      Files.writeString(
          rulesFile, isAdminEnabled ? "admin.port = " + adminPort : "", StandardOpenOption.APPEND);

      List<byte[]> requests =
          IntStream.range(0, ruleCount)
              .mapToObj(i -> KeepAliveConnection.encodeRequest("GET /r/" + i))
              .toList();
      loadGenerator = LoadGenerator.startTomcat(requests, BenchmarkFiles.getAgentOption(rulesFile));
    }

    byte[] fetch(String path, String encoding) throws IOException {
      try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), adminPort)) {
        String request = "GET %s HTTP/1.1\r\nHost: localhost\r\nAccept-Encoding: %s\r\n\r\n";
        socket.getOutputStream().write(request.formatted(path, encoding).getBytes(UTF_8));
        byte[] response = socket.getInputStream().readAllBytes();
        checkState(
            new String(response, 0, 12, UTF_8).endsWith("200"),
            "GET %s did not return status 200",
            path);
        return response;
      }
    }

    void verifyRequestsCounted() throws IOException {
      String metrics = new String(fetch("/metrics", "identity"), UTF_8);
      checkState(
          metrics.matches("(?s).*success\",rule=\"r0\"} [1-9].*"),
          "/metrics reports no successful call for rule r0");
    }

    @Override
    public void close() {
      loadGenerator.close();
    }
  }

  @Override
  public String getName() {
    return "admin";
  }

  @Override
  public void run(RunMode runMode, Predicate<String> rowFilter) throws Exception {
    if (rowFilter.test("throughput")) {
      measureThroughput(runMode);
    }
    if (rowFilter.test("scrape")) {
      measureScrape(runMode);
    }
  }

  private static void measureThroughput(RunMode runMode) throws Exception {
    try (ThroughputComparison comparison = new ThroughputComparison(runMode)) {
      comparison.addServer("off", new Server(1, LIMIT, false).loadGenerator);
      Server adminServer = new Server(1, LIMIT, true);
      comparison.addServer("on", adminServer.loadGenerator);
      comparison.addServer("off again", new Server(1, LIMIT, false).loadGenerator);
      comparison.run(
          "Tomcat returning \"ok\", with and without the admin port",
          "One limit. The last row shows how much two identical JVMs differ.",
          runMode.select(1, 81, 201));
      adminServer.verifyRequestsCounted();
    }
  }

  private static void measureScrape(RunMode runMode) throws Exception {
    try (Server server =
        new Server(SCRAPE_RULE_COUNT, LIMIT + ", breaker = on, concurrency = 99", true)) {
      server.loadGenerator.runFor(runMode.select(2000, 5000, 5000));
      int repeatCount = runMode.select(2, 20, 20);
      MarkdownTable table =
          new MarkdownTable(
              "Reading the admin port of 1,000 rules",
              "Each rule has a limit, a breaker and a bulkhead, and has had calls. Milliseconds from connecting to the last byte, with gzip, for the JVM's first request and the next %d."
                  .formatted(repeatCount),
              "Path",
              "KB",
              "First",
              "Median",
              "Slowest after the first");
      for (String path : List.of("/metrics", "/status.json")) {
        double[] durationsMillis = new double[repeatCount + 1];
        int responseLength = 0;
        for (int i = 0; i < durationsMillis.length; i++) {
          Thread.sleep(250);
          long startNanos = System.nanoTime();
          responseLength = server.fetch(path, "gzip").length;
          durationsMillis[i] = (System.nanoTime() - startNanos) / 1e6;
        }
        double[] warmMillis = Arrays.copyOfRange(durationsMillis, 1, durationsMillis.length);
        double maxMillis = Arrays.stream(warmMillis).max().orElseThrow();
        table.printRow(
            path,
            responseLength / 1024,
            durationsMillis[0],
            Quantiles.median().compute(warmMillis),
            maxMillis);
      }
      server.verifyRequestsCounted();
    }
  }
}
