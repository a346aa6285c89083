package dev.weir.bench;

import java.util.function.Predicate;
import org.openjdk.jmh.runner.options.ChainedOptionsBuilder;

/** Measures how the cost of matching a request grows with the number of rules. */
final class MatchingSuite implements Suite {
  private static final int SMALL_RULE_COUNT = 10;

  @Override
  public String getName() {
    return "matching";
  }

  @Override
  public void run(RunMode runMode, Predicate<String> rowFilter) throws Exception {
    MarkdownTable table =
        new MarkdownTable(
            "Matching",
            "Each request hits one rule, drawn at random. The 8 KB paths hit none.",
            "Rules",
            "Among 10, ns",
            "Among 10,000, ns",
            "Bytes among 10,000",
            "10,000 ÷ 10");
    for (RuleShape shape : RuleShape.ALL) {
      if (rowFilter.test(shape.name())) {
        JmhRunner.Score smallScore = runBenchmark(runMode, shape, SMALL_RULE_COUNT);
        JmhRunner.Score largeScore = runBenchmark(runMode, shape, 10_000);
        table.printRow(
            shape.name(),
            smallScore.formatTime(),
            largeScore.formatTime(),
            largeScore.bytes(),
            MarkdownTable.formatRatio(largeScore.nanos(), smallScore.nanos()));
      }
    }
  }

  private static JmhRunner.Score runBenchmark(RunMode runMode, RuleShape shape, int ruleCount)
      throws Exception {
    return new JmhRunner(MatchingBenchmark.class, runMode)
        .appendClassPath(BenchmarkFiles.AGENT_CLASS_PATH)
        .param("shapeIndex", RuleShape.ALL.indexOf(shape))
        .param("ruleCount", ruleCount)
        .configure(options ->
            shape.equals(RuleShape.WORST_CASE) && ruleCount > SMALL_RULE_COUNT
                ? useSingleIteration(options)
                : options)
        .run();
  }

  /**
   * Runs a single iteration, because one worst-case match can take many times the iteration time.
   */
  private static ChainedOptionsBuilder useSingleIteration(ChainedOptionsBuilder options) {
    return options.warmupIterations(0).measurementIterations(1);
  }
}
