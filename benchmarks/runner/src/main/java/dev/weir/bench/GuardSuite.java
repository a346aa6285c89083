package dev.weir.bench;

import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Predicate;

/** Measures an admitted call through a woven method, and through comparable libraries. */
final class GuardSuite implements Suite {
  private final int[] threadCounts;

  GuardSuite(int... threadCounts) {
    this.threadCounts = threadCounts;
  }

  @Override
  public String getName() {
    return "guards";
  }

  @Override
  public boolean supportsJava8() {
    return true;
  }

  @Override
  public void run(RunMode runMode, Predicate<String> rowFilter) throws Exception {
    for (int threadCount : threadCounts) {
      String threadLabel = threadCount + (threadCount == 1 ? " thread" : " threads");
      MarkdownTable table =
          new MarkdownTable(
              "Guards, " + threadLabel,
              "An admitted call. Above 1x, Weir is faster.",
              "Work",
              "Library",
              "ns a call",
              "Bytes a call",
              "Time ÷ Weir's");
      Map<String, JmhRunner.Score> scores = new HashMap<>();
      for (Workload workload :
          Workload.ALL.stream().filter(candidate -> rowFilter.test(candidate.name)).toList()) {
        for (Workload.Implementation implementation : workload.implementations) {
          if (!scores.containsKey(implementation.name)) {
            scores.put(
                implementation.name, runBenchmark(runMode, threadCount, workload, implementation));
          }
          JmhRunner.Score score = scores.get(implementation.name);
          JmhRunner.Score weirScore = scores.get(workload.implementations.get(0).name);
          table.printRow(
              workload.name,
              implementation.name,
              score.formatTime(),
              score.bytes(),
              MarkdownTable.formatRatio(score.nanos(), weirScore.nanos()));
        }
        recordGoals(workload, "Woven method, " + workload.name + ", " + threadLabel, scores);
      }
    }
  }

  private static void recordGoals(
      Workload workload, String rowName, Map<String, JmhRunner.Score> scores) {
    List<String> names =
        workload.implementations.stream().map(implementation -> implementation.name).toList();
    JmhRunner.Score weirScore = scores.get(names.get(0));
    String fastestPeer =
        names.stream()
            .skip(1)
            .min(Comparator.comparingDouble(name -> scores.get(name).nanos()))
            .orElseThrow();
    Function<String, Scorecard.Comparison> compareWith =
        peer ->
            new Scorecard.Comparison(
                rowName, "ns", weirScore.nanos(), peer, scores.get(peer).nanos());
    switch (workload.name) {
      case "all three" -> {
        compareWith.apply("Resilience4j all three").recordSpeedupGoal(3);
        compareWith.apply("Sentinel all three").recordSpeedupGoal(10);
      }
      case "rule off", "rule removed" -> compareWith.apply(fastestPeer).recordMaxOverheadGoal(2);
      case "limit", "breaker" -> {
        compareWith.apply(fastestPeer).recordSpeedupGoal(2);
        new Scorecard.Comparison(
                rowName + ": allocation",
                "B",
                weirScore.bytes(),
                fastestPeer,
                scores.get(fastestPeer).bytes())
            .recordZeroGoal();
      }
      default -> compareWith.apply(fastestPeer).recordSpeedupGoal(2);
    }
  }

  private static JmhRunner.Score runBenchmark(
      RunMode runMode, int threadCount, Workload workload, Workload.Implementation implementation)
      throws Exception {
    return new JmhRunner(GuardBenchmark.class, runMode)
        .param("workloadIndex", Workload.ALL.indexOf(workload))
        .param("implementationIndex", workload.implementations.indexOf(implementation))
        .configure(options -> options.threads(threadCount))
        .jvmOptions(BenchmarkFiles.createJvmOptions(implementation.name))
        .run();
  }
}
