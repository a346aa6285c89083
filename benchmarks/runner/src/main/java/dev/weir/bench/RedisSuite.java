package dev.weir.bench;

import static com.google.common.base.Preconditions.checkState;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Predicate;

/**
 * Measures decisions per second on a shared limit, compared with two other Redis-based limiters.
 */
final class RedisSuite implements Suite {
  private static final List<String> IMPLEMENTATIONS =
      List.of(WeirRules.NAME, RedisDecisionMain.BUCKET4J, RedisDecisionMain.SCRIPT);

  @Override
  public String getName() {
    return "redis";
  }

  @Override
  public void run(RunMode runMode, Predicate<String> rowFilter) throws Exception {
    MarkdownTable table =
        new MarkdownTable(
            "Decisions a second through Redis",
            "Token buckets that admit every call. The hot key has a limit of a billion a second; each cold key calls once. Redis shares the machine, and the peers have a connection for each thread.",
            "Keys",
            "Threads",
            WeirRules.NAME,
            RedisDecisionMain.BUCKET4J,
            RedisDecisionMain.SCRIPT,
            "Weir / Bucket4j",
            "Weir / the faster");
    for (String keyMode : List.of("hot", "cold")) {
      if (!rowFilter.test(keyMode)) {
        continue;
      }
      List<InterleavedRounds.Measurement> variants = new ArrayList<>();
      for (String implementation : IMPLEMENTATIONS) {
        variants.add(() -> measureRates(implementation, keyMode, runMode.select(100, 1500, 1500)));
      }
      double[][] rates = InterleavedRounds.measureMedians(runMode.select(1, 1, 3), variants);
      for (int i = 0; i < RedisDecisionMain.THREAD_COUNTS.length; i++) {
        table.printRow(
            keyMode,
            RedisDecisionMain.THREAD_COUNTS[i],
            rates[0][i],
            rates[1][i],
            rates[2][i],
            MarkdownTable.formatRatio(rates[0][i], rates[1][i]),
            MarkdownTable.formatRatio(rates[0][i], Math.max(rates[1][i], rates[2][i])));
      }
    }
  }

  private static double[] measureRates(String implementation, String keyMode, int durationMillis)
      throws IOException {
    try (RedisProcess redis = new RedisProcess()) {
      List<String> jvmOptions = new ArrayList<>();
      if (implementation.equals(WeirRules.NAME)) {
        // With on-failure = reject, every counted call is one that Redis admitted.
        String settings = "url = \"" + redis.getUrl() + "\", timeout = 10s, on-failure = reject";
        long rate =
            keyMode.equals("hot") ? RedisDecisionMain.HOT_RATE : RedisDecisionMain.COLD_RATE;
        jvmOptions.add(
            BenchmarkFiles.getAgentOption(
                RedisProcess.writeRulesFile(settings, "rate = " + rate + "/s, per = arg.0")));
      }
      List<String> programArguments =
          List.of(
              "-cp",
              BenchmarkFiles.CLASS_PATH,
              RedisDecisionMain.class.getName(),
              implementation,
              Integer.toString(redis.port),
              keyMode,
              Integer.toString(durationMillis));
      try (ForkedJvm jvm = new ForkedJvm(jvmOptions, programArguments)) {
        double[] rates =
            Arrays.stream(jvm.readLineAfter("").split(" ", -1))
                .mapToDouble(Double::parseDouble)
                .toArray();
        checkState(
            redis.getInfo("commandstats").contains("cmdstat_get"), "Redis executed no GET command");
        return rates;
      }
    }
  }
}
