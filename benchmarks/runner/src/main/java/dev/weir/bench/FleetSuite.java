package dev.weir.bench;

import java.util.IntSummaryStatistics;
import java.util.List;
import java.util.Locale;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import redis.clients.jedis.Jedis;

/**
 * Measures how accurately three JVMs enforce a shared limit at three times its rate, with Redis
 * available and during an outage.
 */
final class FleetSuite implements Suite {
  private static final int LIMIT_PER_SECOND = 1000;
  private static final int[] EVEN_RATES = {1000, 1000, 1000};
  private static final int[] SKEWED_RATES = {2700, 270, 30};

  /** The time by which the initial burst has been consumed. */
  private static final int STEADY_STATE_SECOND = 2;

  private static final int OUTAGE_SECONDS = 3;

  private interface Action {
    void run() throws Exception;
  }

  @Override
  public String getName() {
    return "fleet";
  }

  @Override
  public void run(RunMode runMode, Predicate<String> rowFilter) throws Exception {
    MarkdownTable accuracyTable =
        new MarkdownTable(
            "Three JVMs at three times a shared limit of " + LIMIT_PER_SECOND + "/s",
            "Skewed traffic is split 90%, 9% and 1%. The bound is what the limit allows in 1.1 s. Quota used excludes the first two seconds.",
            "Algorithm",
            "Traffic",
            "Peak in one second",
            "Bound",
            "Quota used",
            "Calls that asked Redis");
    for (String algorithm : List.of("token-bucket", "fixed-window", "sliding-window")) {
      if (rowFilter.test(algorithm)) {
        int durationSeconds = STEADY_STATE_SECOND + runMode.select(1, 5, 20);
        measureAccuracy(accuracyTable, algorithm, "even", EVEN_RATES, durationSeconds);
        measureAccuracy(accuracyTable, algorithm, "skewed", SKEWED_RATES, durationSeconds);
      }
    }
    MarkdownTable outageTable =
        new MarkdownTable(
            "The same fleet, skewed, as Redis fails",
            "A token bucket, with the default `timeout` and `on-failure`. Redis is unavailable for 3 s, or until Sentinel has replaced it. Measured from a second before to 3 s after.",
            "Redis",
            "Calls that failed",
            "Longest call, ms",
            "Admitted, of the limit",
            "Lowest second",
            "Highest second");
    for (String outage : List.of("killed", "frozen", "failed over")) {
      if (rowFilter.test(outage)) {
        measureOutage(outageTable, outage);
      }
    }
  }

  private static String formatLimit(String algorithm) {
    return "rate = " + LIMIT_PER_SECOND + "/s, per = arg.0, algorithm = " + algorithm;
  }

  private static void measureAccuracy(
      MarkdownTable table, String algorithm, String distribution, int[] rates, int durationSeconds)
      throws Exception {
    try (RedisProcess redis = new RedisProcess();
        FleetRun run = new FleetRun()) {
      String settings = "url = \"" + redis.getUrl() + "\", timeout = 10s, on-failure = reject";
      run.startJvms(
          RedisProcess.writeRulesFile(settings, formatLimit(algorithm)), durationSeconds, rates);
      long scriptCallsBefore = countScriptCalls(redis);
      run.awaitResults();
      table.printRow(
          algorithm,
          distribution,
          algorithm.equals("fixed-window")
              ? summarizeAdmittedPerSecond(run, 0, durationSeconds).getMax()
              : run.getPeakCallsPerSecond(),
          LIMIT_PER_SECOND * 11 / 10 + (algorithm.equals("token-bucket") ? LIMIT_PER_SECOND : 0),
          formatPercent(
              run.countAdmitted(STEADY_STATE_SECOND, durationSeconds),
              LIMIT_PER_SECOND * (durationSeconds - STEADY_STATE_SECOND)),
          formatPercent(
              (double) (countScriptCalls(redis) - scriptCallsBefore),
              IntStream.of(rates).sum() * durationSeconds));
    }
  }

  private static long countScriptCalls(RedisProcess redis) {
    String stats = redis.getInfo("commandstats");
    return stats.contains("cmdstat_evalsha")
        ? Long.parseLong(stats.replaceAll("(?s).*cmdstat_evalsha:calls=(\\d+).*", "$1"))
        : 0;
  }

  private static void measureOutage(MarkdownTable table, String outage) throws Exception {
    try (RedisProcess redis = new RedisProcess()) {
      switch (outage) {
        case "killed" -> runWithOutage(table, outage, redis.getUrl(), redis::close, redis::start);
        case "frozen" ->
            runWithOutage(
                table,
                outage,
                redis.getUrl(),
                () -> redis.sendSignal("STOP"),
                () -> redis.sendSignal("CONT"));
        default -> measureFailover(table, outage, redis);
      }
    }
  }

  private static void measureFailover(MarkdownTable table, String outage, RedisProcess master)
      throws Exception {
    try (RedisProcess replica = new RedisProcess();
        Jedis client = replica.connect()) {
      client.replicaof("127.0.0.1", master.port);
      BenchmarkChecks.waitUntil(
          "the replica caught up", () -> replica.getInfo("replication").contains("link_status:up"));
      String sentinelConfig =
          "sentinel monitor m 127.0.0.1 %d 1\nsentinel down-after-milliseconds m 1500";
      try (RedisProcess sentinel =
          new RedisProcess(sentinelConfig.formatted(master.port), "--sentinel")) {
        String url = "redis-sentinel://127.0.0.1:" + sentinel.port + "/m";
        runWithOutage(table, outage, url, master::close, () -> {});
        BenchmarkChecks.waitUntil("the replica decided calls", () -> countScriptCalls(replica) > 0);
      }
    }
  }

  private static void runWithOutage(
      MarkdownTable table, String outage, String url, Action startOutage, Action endOutage)
      throws Exception {
    int outageStartSecond = STEADY_STATE_SECOND + 1;
    int durationSeconds = outageStartSecond + OUTAGE_SECONDS + 3;
    try (FleetRun run = new FleetRun()) {
      run.startJvms(
          RedisProcess.writeRulesFile("url = \"" + url + "\"", formatLimit("token-bucket")),
          durationSeconds,
          SKEWED_RATES);
      run.sleepUntil(outageStartSecond);
      startOutage.run();
      run.sleepUntil(outageStartSecond + OUTAGE_SECONDS);
      endOutage.run();
      run.awaitResults();
      IntSummaryStatistics admittedPerSecond =
          summarizeAdmittedPerSecond(run, STEADY_STATE_SECOND, durationSeconds);
      table.printRow(
          outage,
          run.errorCount,
          run.maxLatencyMicros / 1000.0,
          formatPercent(admittedPerSecond.getAverage(), LIMIT_PER_SECOND),
          formatPercent(admittedPerSecond.getMin(), LIMIT_PER_SECOND),
          formatPercent(admittedPerSecond.getMax(), LIMIT_PER_SECOND));
    }
  }

  private static IntSummaryStatistics summarizeAdmittedPerSecond(
      FleetRun run, int fromSecond, int toSecond) {
    return IntStream.range(fromSecond, toSecond)
        .map(second -> run.countAdmitted(second, second + 1))
        .summaryStatistics();
  }

  private static String formatPercent(double part, double total) {
    return String.format(Locale.ROOT, "%.1f%%", 100 * part / total);
  }
}
