package dev.weir.bench;

import java.io.IOException;
import java.util.function.Predicate;

/** Measures the time and memory overhead of a per-client limit. */
final class KeyedSuite implements Suite {
  private static final int MEMORY_KEY_COUNT = 65_000;

  @Override
  public String getName() {
    return "keyed";
  }

  @Override
  public boolean supportsJava8() {
    return true;
  }

  @Override
  public void run(RunMode runMode, Predicate<String> rowFilter) throws Exception {
    MarkdownTable timeTable =
        new MarkdownTable(
            "Keyed limit",
            "One thread, IP addresses in random order; the peer is "
                + KeyedLimit.PEER
                + ". Both times include drawing the key, whose `hashCode` is already cached.",
            "Keys",
            "Weir, ns",
            "Weir, bytes a call",
            "Peer, ns",
            "Peer, bytes a call",
            "Peer ÷ Weir");
    for (int keyCount : new int[] {100, MEMORY_KEY_COUNT, 1_000_000}) {
      if (rowFilter.test(Integer.toString(keyCount))) {
        JmhRunner.Score weirScore = measureTime(runMode, WeirRules.NAME, keyCount);
        JmhRunner.Score peerScore = measureTime(runMode, KeyedLimit.PEER, keyCount);
        timeTable.printRow(
            keyCount,
            weirScore.formatTime(),
            weirScore.bytes(),
            peerScore.formatTime(),
            peerScore.bytes(),
            MarkdownTable.formatRatio(peerScore.nanos(), weirScore.nanos()));
        new Scorecard.Comparison(
                "Keyed limit, " + MarkdownTable.formatCell(keyCount) + " keys",
                "ns",
                weirScore.nanos(),
                KeyedLimit.PEER,
                peerScore.nanos())
            .recordSpeedupGoal(2);
      }
    }
    if (rowFilter.test(Integer.toString(MEMORY_KEY_COUNT)) && TargetJdk.getVersion() >= 25) {
      double weirBytes = measureBytesPerKey(WeirRules.NAME);
      double peerBytes = measureBytesPerKey(KeyedLimit.PEER);
      new MarkdownTable(
              "Heap for each key",
              "Bytes retained, with the key's string where the library keeps it.",
              "Keys",
              WeirRules.NAME,
              KeyedLimit.PEER,
              "Peer ÷ Weir")
          .printRow(
              MEMORY_KEY_COUNT,
              weirBytes,
              peerBytes,
              MarkdownTable.formatRatio(peerBytes, weirBytes));
    }
  }

  private static JmhRunner.Score measureTime(RunMode runMode, String library, int keyCount)
      throws Exception {
    return new JmhRunner(KeyedBenchmark.class, runMode)
        .param("library", library)
        .param("keyCount", keyCount)
        .configure(options -> options.warmupIterations(runMode.select(0, 6, 10)))
        .jvmOptions(BenchmarkFiles.createJvmOptions(library))
        .run();
  }

  private static double measureBytesPerKey(String library) throws IOException {
    return Double.parseDouble(
        ForkedJvm.measureHeap(
            BenchmarkFiles.createJvmOptions(library),
            "256m",
            KeyMemoryMain.class,
            library,
            Integer.toString(MEMORY_KEY_COUNT)));
  }
}
