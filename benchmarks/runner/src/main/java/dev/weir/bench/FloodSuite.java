package dev.weir.bench;

import java.io.IOException;
import java.util.List;
import java.util.function.Predicate;

/** Checks whether a flood of distinct keys grows the heap or resets a throttled key. */
final class FloodSuite implements Suite {
  private static final String MAX_HEAP_SIZE = "64m";

  @Override
  public String getName() {
    return "flood";
  }

  @Override
  public void run(RunMode runMode, Predicate<String> rowFilter) throws IOException {
    MarkdownTable table =
        new MarkdownTable(
            "A flood of 8 KB keys",
            "Each key calls once, at "
                + KeyFloodMain.RATE
                + " a key, under `-Xmx"
                + MAX_HEAP_SIZE
                + "`. Values are for equal stages of the flood.",
            "Algorithm",
            "Keys",
            "Heap after GC, MB",
            "New keys admitted",
            "Throttled key still throttled");
    for (String algorithm :
        List.of("token-bucket", "leaky-bucket", "fixed-window", "sliding-window")) {
      if (rowFilter.test(algorithm)) {
        int keyCount =
            runMode.select(5000, 250_000, algorithm.equals("token-bucket") ? 10_000_000 : 400_000);
        String[] cells =
            ForkedJvm.measureHeap(
                    BenchmarkFiles.createJvmOptions(WeirRules.NAME),
                    MAX_HEAP_SIZE,
                    KeyFloodMain.class,
                    algorithm,
                    Integer.toString(keyCount))
                .split("\t", -1);
        table.printRow(algorithm, keyCount, cells[0], cells[1], cells[2]);
      }
    }
  }
}
