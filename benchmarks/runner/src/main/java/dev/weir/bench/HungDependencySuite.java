package dev.weir.bench;

import static com.google.common.base.Preconditions.checkState;

import java.io.IOException;
import java.net.HttpURLConnection;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Predicate;

/** Measures how a hung supplier affects the example shop's pages that do not call it. */
final class HungDependencySuite implements Suite {
  /** With the shop's own timeout of 5 s, this rate needs 500 threads, and Tomcat has 200. */
  private static final int STOCK_REQUESTS_PER_SECOND = 100;

  @Override
  public String getName() {
    return "hung";
  }

  @Override
  public void run(RunMode runMode, Predicate<String> rowFilter) throws Exception {
    MarkdownTable table =
        new MarkdownTable(
            "The shop with its supplier hung",
            ("Requests a second to /catalogue and /health, on %d connections, while %d visitors a"
                    + " second ask for /stock. The rules are the top-level rules.conf, without the"
                    + " catalogue's limit. Healthy is the mean of before and after.")
                .formatted(LoadGenerator.CONNECTION_COUNT, STOCK_REQUESTS_PER_SECOND),
            "Shop",
            "Supplier healthy",
            "As it hangs",
            "Hung",
            "Hung ÷ healthy");
    if (rowFilter.test("bare")) {
      measureShop(table, "bare", List.of(), runMode);
    }
    if (rowFilter.test("under Weir")) {
      measureShop(
          table, "under Weir", List.of(BenchmarkFiles.getAgentOption(writeRulesFile())), runMode);
    }
  }

  private static Path writeRulesFile() throws IOException {
    return Files.writeString(
        BenchmarkFiles.getTempDirectory().resolve("shop.conf"),
        Files.readString(BenchmarkFiles.ROOT.resolve("rules.conf"))
            .replace("limit = 100/s", "limit = " + Capacity.UNLIMITED.getRate() + "/s"));
  }

  private static void measureShop(
      MarkdownTable table, String name, List<String> jvmOptions, RunMode runMode) throws Exception {
    try (ForkedJvm shop =
        new ForkedJvm(jvmOptions, List.of("-jar", "example-apps/shop/target/shop.jar", "0"))) {
      int supplierPort = shop.awaitPort("supplier");
      int port = shop.awaitPort("shop");
      List<byte[]> requests =
          List.of(
              KeepAliveConnection.encodeRequest("GET /catalogue"),
              KeepAliveConnection.encodeRequest("GET /health"));
      LoadGenerator loadGenerator = new LoadGenerator(shop, port, requests, 200);
      int stageMillis = runMode.select(100, 2500, 3000);
      awaitStock(port);
      FixedRateClient stockClient = new FixedRateClient(port, "/stock", STOCK_REQUESTS_PER_SECOND);
      try {
        loadGenerator.runFor(runMode.select(100, 6000, 14_000));
        double rateBefore = loadGenerator.runFor(stageMillis)[0];
        checkState(fetchStatus(supplierPort, "/hang") == 200, "the supplier did not hang");
        double onsetRate = loadGenerator.runFor(stageMillis)[0];
        double hungRate = loadGenerator.runFor(stageMillis)[0];
        checkState(fetchStatus(supplierPort, "/recover") == 200, "the supplier did not recover");
        awaitStock(port);
        double healthyRate = (rateBefore + loadGenerator.runFor(stageMillis)[0]) / 2;
        table.printRow(
            name,
            healthyRate,
            onsetRate,
            hungRate,
            MarkdownTable.formatRatio(hungRate, healthyRate));
      } finally {
        stockClient.stop();
      }
    }
  }

  private static void awaitStock(int port) throws IOException {
    BenchmarkChecks.waitUntil("GET /stock returned 200", () -> fetchStatus(port, "/stock") == 200);
  }

  private static int fetchStatus(int port, String path) throws IOException {
    var connection =
        (HttpURLConnection) BenchmarkFiles.toLoopbackUrl(port, path).toURL().openConnection();
    try {
      return connection.getResponseCode();
    } finally {
      connection.disconnect();
    }
  }
}
