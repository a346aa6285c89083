package dev.weir.bench;

import static com.google.common.base.Preconditions.checkState;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.IntFunction;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/** Measures the throughput and heap overhead of {@code discover} on a trivial server. */
final class DiscoverSuite implements Suite {
  private static final int ROUTE_COUNT = 40;

  @Override
  public String getName() {
    return "discover";
  }

  @Override
  public void run(RunMode runMode, Predicate<String> rowFilter) throws Exception {
    if (rowFilter.test("throughput")) {
      measureThroughput(runMode);
    }
    MarkdownTable table =
        new MarkdownTable(
            "Heap that discover adds",
            "Live heap of a Tomcat after a full collection, before and after it serves that many distinct URLs.",
            "URLs",
            "Requests",
            "Added, MB");
    int urlCount = runMode.select(2000, 100_000, 1_000_000);
    if (rowFilter.test("ids")) {
      table.printRow(
          "ids", urlCount, measureAddedMegabytes(urlCount, DiscoverSuite::createOrderPath));
    }
    if (rowFilter.test("words, which fill the table")) {
      table.printRow(
          "words, which fill the table",
          urlCount,
          measureAddedMegabytes(urlCount, DiscoverSuite::createLongPath));
    }
  }

  private static void measureThroughput(RunMode runMode) throws Exception {
    List<byte[]> requests =
        IntStream.range(0, 10_000)
            .mapToObj(i -> KeepAliveConnection.encodeRequest("GET " + createOrderPath(i)))
            .toList();
    try (ThroughputComparison comparison = new ThroughputComparison(runMode)) {
      comparison.addServer("bare", LoadGenerator.startTomcat(requests));
      LoadGenerator discoveryLoad = LoadGenerator.startTomcat(requests, createAgentOption());
      comparison.addServer("discover and admin", discoveryLoad);
      comparison.run(
          "Tomcat returning \"ok\" with discover on",
          ROUTE_COUNT + " routes with ids.",
          runMode.select(1, 31, 131));
      checkState(
          fetchSuggestedRules(discoveryLoad.server()).contains("/orders/*"),
          "no route was discovered");
    }
  }

  private static double measureAddedMegabytes(int urlCount, IntFunction<String> pathGenerator)
      throws Exception {
    try (ForkedJvm server =
        new ForkedJvm(
            List.of(createAgentOption()), BenchmarkFiles.getTomcatArguments(OkServer.class))) {
      int port = server.awaitPort(OkServer.NAME);
      sendRequests(port, 1000, i -> "/");
      long bytesBefore = measureLiveBytes(server);
      sendRequests(port, urlCount, pathGenerator);
      long bytesAfter = measureLiveBytes(server);
      checkState(fetchSuggestedRules(server).contains("/*"), "no route was discovered");
      return (bytesAfter - bytesBefore) / SystemInfo.BYTES_PER_MEGABYTE;
    }
  }

  private static void sendRequests(int port, int requestCount, IntFunction<String> pathGenerator) {
    IntStream.range(0, LoadGenerator.CONNECTION_COUNT)
        .parallel()
        .forEach(firstIndex -> {
          try (KeepAliveConnection connection = new KeepAliveConnection(port)) {
            for (int i = firstIndex; i < requestCount; i += LoadGenerator.CONNECTION_COUNT) {
              checkState(
                  connection.send(
                          KeepAliveConnection.encodeRequest("GET " + pathGenerator.apply(i)))
                      == 200);
            }
          } catch (IOException e) {
            throw new IllegalStateException(e);
          }
        });
  }

  private static String createOrderPath(int index) {
    return "/api/" + toLetters(index % ROUTE_COUNT) + "/orders/" + index;
  }

  /**
   * Returns paths of long segments, and then longer paths below those, so each node holds two
   * routes.
   */
  private static String createLongPath(int index) {
    String segmentPrefix = "/a-rather-long-segment-";
    String basePath =
        segmentPrefix + toLetters(index % 199) + segmentPrefix + toLetters(index % 47);
    return index < 199 * 47 ? basePath : basePath + segmentPrefix + toLetters(index);
  }

  private static String toLetters(int index) {
    StringBuilder letters = new StringBuilder();
    Integer.toString(index).chars().forEach(digit -> letters.append((char) (digit - '0' + 'a')));
    return letters.toString();
  }

  private static String createAgentOption() throws IOException {
    Path rulesFile = Files.createTempFile(BenchmarkFiles.getTempDirectory(), "rules", ".conf");
    Files.writeString(rulesFile, "discover = true\nadmin.port = 0");
    return BenchmarkFiles.getAgentOption(rulesFile);
  }

  private static String fetchSuggestedRules(ForkedJvm server) throws IOException {
    try (InputStream in =
        BenchmarkFiles.toLoopbackUrl(server.awaitAdminPort(), "/suggest.json")
            .toURL()
            .openStream()) {
      return new String(in.readAllBytes(), UTF_8);
    }
  }

  /** Returns the total of a class histogram, which runs a full garbage collection first. */
  private static long measureLiveBytes(ForkedJvm server) throws IOException {

    Process histogram =
        new ProcessBuilder(
                TargetJdk.getToolPath("jcmd"),
                "" + server.getProcessHandle().pid(),
                "GC.class_histogram")
            .start();
    String output = new String(histogram.getInputStream().readAllBytes(), UTF_8).strip();
    return Long.parseLong(output.substring(output.lastIndexOf(' ') + 1));
  }
}
