package dev.weir.bench;

import static com.google.common.base.Preconditions.checkState;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;

/** Measures what the agent adds to an application's time to first response and to its memory. */
final class StartUpSuite implements Suite {
  /**
   * {@code maxTimeRatio} is the goal for the time to first response, relative to the time without
   * an agent.
   */
  private record WebApp(
      String rowName,
      String title,
      String name,
      List<String> programArguments,
      String firstRequestPath,
      Path rulesFile,
      double maxTimeRatio) {}

  private static final int LOGIN_LIMIT = 5;

  private final boolean includesOtherAgents;

  /**
   * If {@code includesOtherAgents}, each application also starts with a no-op agent and with
   * OpenTelemetry's.
   */
  StartUpSuite(boolean includesOtherAgents) {
    this.includesOtherAgents = includesOtherAgents;
  }

  @Override
  public String getName() {
    return "startup";
  }

  @Override
  public boolean supportsJava8() {
    return true;
  }

  @Override
  public void run(RunMode runMode, Predicate<String> rowFilter) throws Exception {
    int roundCount = runMode.select(1, 3, 7);
    MarkdownTable table =
        new MarkdownTable(
            "Start-up",
            "From starting the process to the first response, and resident memory then; medians of "
                + roundCount
                + " interleaved starts. All but `one rule` run under `rules.conf`.",
            "App",
            "Agent",
            "ms",
            "÷ bare",
            "MB",
            "Added, MB");
    for (WebApp app : createApps()) {
      if (rowFilter.test(app.rowName())) {
        measureApp(app, roundCount, table);
      }
    }
  }

  private void measureApp(WebApp app, int roundCount, MarkdownTable table) throws Exception {
    List<String> weirOptions = List.of(BenchmarkFiles.getAgentOption(app.rulesFile()));
    List<InterleavedRounds.Measurement> variants = new ArrayList<>();
    variants.add(() -> measureStartUp(app, List.of(), false));
    variants.add(() -> measureStartUp(app, weirOptions, true));
    if (includesOtherAgents) {
      List<String> noOpAgentOptions = BaselineAgents.createNoOpAgentOptions();
      variants.add(() -> measureStartUp(app, noOpAgentOptions, false));
    }
    List<double[]> measurements =
        new ArrayList<>(List.of(InterleavedRounds.measureMedians(roundCount, variants)));
    if (includesOtherAgents) {
      // Measured only once, because it takes several times as long as the others.
      measurements.add(measureStartUp(app, BaselineAgents.getOpenTelemetryOptions(), false));
    }
    List<String> agentNames =
        List.of("Bare", WeirRules.NAME, "An idle agent", "OpenTelemetry's agent");
    double[] baseline = measurements.get(0);
    double[] weirResult = measurements.get(1);
    for (int i = 0; i < measurements.size(); i++) {
      double[] result = measurements.get(i);
      table.printRow(
          app.rowName(),
          agentNames.get(i),
          result[0],
          MarkdownTable.formatRatio(result[0], baseline[0]),
          result[1],
          result[1] - baseline[1]);
    }
    String workload = "First response, " + app.title();
    new Scorecard.Comparison(workload, "ms", weirResult[0], "Bare", baseline[0])
        .recordMaxRatioGoal(app.maxTimeRatio());
    for (int i = 2; i < measurements.size(); i++) {
      new Scorecard.Comparison(
              workload + ", compared with others",
              "ms",
              weirResult[0],
              agentNames.get(i),
              measurements.get(i)[0])
          .recordWithoutGoal();
    }
    new Scorecard.Comparison(
            "Resident memory, " + app.title(), "MB", weirResult[1], "Bare", baseline[1])
        .recordMaxOverheadGoal(25);
  }

  private static List<WebApp> createApps() throws IOException {
    Path allTargetsFile = BenchmarkFiles.ROOT.resolve("rules.conf");
    Path singleRuleFile =
        BenchmarkFiles.writeRulesFile(1, i -> "inbound = \"/**\", limit = " + LOGIN_LIMIT + "/min");
    List<String> tomcat = BenchmarkFiles.getTomcatArguments(OkServer.class);
    List<String> shop = List.of("-jar", "example-apps/shop/target/shop.jar", "0");
    List<String> storefront =
        List.of("-jar", "example-apps/storefront/target/storefront.jar", "--server.port=0");
    List<WebApp> apps = new ArrayList<>();
    apps.add(
        new WebApp(
            "one rule", "Tomcat under one rule", OkServer.NAME, tomcat, "/", singleRuleFile, 1.15));
    apps.add(new WebApp("tomcat", "Tomcat", OkServer.NAME, tomcat, "/", allTargetsFile, 1.15));
    apps.add(
        new WebApp(
            "shop",
            "Tomcat with HikariCP and H2",
            "shop",
            shop,
            "/catalogue",
            allTargetsFile,
            1.15));
    if (TargetJdk.getVersion() >= 25) {
      apps.add(
          new WebApp(
              "storefront",
              "Spring Boot",
              "storefront",
              storefront,
              "/welcome",
              allTargetsFile,
              1.05));
    }
    return apps;
  }

  private static double[] measureStartUp(WebApp app, List<String> jvmOptions, boolean isGuarded)
      throws IOException {
    long startNanos = System.nanoTime();
    try (ForkedJvm jvm = new ForkedJvm(jvmOptions, app.programArguments());
        KeepAliveConnection connection = new KeepAliveConnection(jvm.awaitPort(app.name()))) {
      int status =
          connection.send(KeepAliveConnection.encodeRequest("GET " + app.firstRequestPath()));
      double[] measurements = {
        (System.nanoTime() - startNanos) / 1e6,
        SystemInfo.getResidentMegabytes(jvm.getProcessHandle().pid())
      };
      checkState(status == 200, "%s returned status %s, expected 200", app.name(), status);
      for (int i = 0; i <= LOGIN_LIMIT; i++) {
        status = connection.send(KeepAliveConnection.encodeRequest("POST /login"));
      }
      checkState(
          (status == 429) == isGuarded,
          "%s returned status %s for a login above the limit",
          app.name(),
          status);
      checkState(!jvm.readLog().contains("OpenTelemetry Javaagent failed"), jvm.readLog());
      return measurements;
    }
  }
}
