package dev.weir.bench;

import static com.google.common.base.Preconditions.checkState;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Predicate;

/**
 * Measures start-up and reload of an application with 20,000 classes, under wildcard method rules.
 */
final class LargeAppSuite implements Suite {
  /** A rule that is added to the shop's rules, and rejects the call that the server makes. */
  private record Row(String name, String pattern) {}

  private static final List<Row> ROWS =
      List.of(
          new Row("one class", LargeServer.getServiceClassName(LargeServer.CLASS_COUNT - 1) + ".*"),
          new Row("a package of 100", "com.example.large.part199.*.find*"),
          new Row("one class, in any package", "*.Service19999.find"),
          new Row("all 20,000", "com.example.large.*.find*"));

  private static final byte[] FIND_REQUEST =
      KeepAliveConnection.encodeRequest("GET " + LargeServer.FIND_PATH);
  private static final List<byte[]> LOAD_REQUESTS =
      List.of(KeepAliveConnection.encodeRequest("GET /"));

  private String jarOption;

  @Override
  public String getName() {
    return "large";
  }

  @Override
  public void run(RunMode runMode, Predicate<String> rowFilter) throws Exception {
    jarOption = "-D" + LargeServer.JAR_PROPERTY + "=" + LargeAppJar.write();
    int roundCount = runMode.select(1, 1, 3);
    MarkdownTable table =
        new MarkdownTable(
            "An app of 20,000 classes",
            "Under `rules.conf` and one more method rule: from the start, or added under load. Medians of "
                + roundCount
                + ".",
            "The rule covers",
            "First response, ms",
            "÷ bare",
            "Reload in force, ms",
            "Longest request meanwhile, ms");
    for (Row row : ROWS) {
      if (rowFilter.test(row.name())) {
        String rule = "rules.large { method = \"" + row.pattern() + "\", limit = 0/s }";
        double[][] medians =
            InterleavedRounds.measureMedians(
                roundCount,
                List.of(
                    () -> measureStartUp(200, jarOption),
                    () ->
                        measureStartUp(
                            429, jarOption, BenchmarkFiles.getAgentOption(writeRulesFile(rule))),
                    () -> measureReload(runMode, rule)));
        table.printRow(
            row.name(),
            medians[1][0],
            MarkdownTable.formatRatio(medians[1][0], medians[0][0]),
            medians[2][0],
            medians[2][1]);
      }
    }
  }

  private static double[] measureStartUp(int expectedStatus, String... jvmOptions)
      throws Exception {
    long startNanos = System.nanoTime();
    try (ForkedJvm jvm =
            new ForkedJvm(
                List.of(jvmOptions), BenchmarkFiles.getTomcatArguments(LargeServer.class));
        KeepAliveConnection connection = new KeepAliveConnection(jvm.awaitPort(OkServer.NAME))) {
      checkState(
          connection.send(FIND_REQUEST) == expectedStatus,
          "the first response did not have status %s",
          expectedStatus);
      return new double[] {(System.nanoTime() - startNanos) / 1e6};
    }
  }

  private double[] measureReload(RunMode runMode, String rule) throws Exception {
    Path rulesFile = writeRulesFile("");
    try (LoadGenerator loadGenerator =
        LoadGenerator.startServer(
            BenchmarkFiles.getTomcatArguments(LargeServer.class),
            LOAD_REQUESTS,
            200,
            jarOption,
            BenchmarkFiles.getAgentOption(rulesFile))) {
      loadGenerator.runFor(runMode.select(50, 1000, 2000));
      ReloadTiming timing =
          ReloadTiming.measureUnderLoad(
              loadGenerator, writeRulesFile(rule), rulesFile, FIND_REQUEST, 429);
      return new double[] {timing.activationMillis(), timing.maxLatencyMillis()};
    }
  }

  private static Path writeRulesFile(String additionalRules) throws Exception {
    return Files.writeString(
        Files.createTempFile(BenchmarkFiles.getTempDirectory(), "rules", ".conf"),
        Files.readString(BenchmarkFiles.ROOT.resolve("rules.conf")) + additionalRules);
  }
}
