package dev.weir.bench;

import static com.google.common.base.Preconditions.checkState;

import java.util.Locale;
import java.util.StringJoiner;
import java.util.stream.IntStream;

/**
 * Floods a keyed limit with long keys, each used once, and prints the cells of a table row,
 * separated by tabs. Arguments: {@code ALGORITHM KEY_COUNT}.
 */
public final class KeyFloodMain {
  /** Low enough that the throttled key's bucket refills no permit during the run. */
  static final String RATE = "5/day";

  private static final int STAGE_COUNT = 5;
  private static final String PADDING = "k".repeat(4091);

  private KeyFloodMain() {}

  public static void main(String[] args) {
    int keysPerStage = Integer.parseInt(args[1]) / STAGE_COUNT;
    WeirRules.replaceRule(
        "serve", "limit { rate = " + RATE + ", per = arg.0, algorithm = " + args[0] + " }");
    checkState(!isRejected(0), "the first call was rejected");
    BenchmarkChecks.waitUntil("the key was throttled", () -> isRejected(0));

    StringJoiner heapSizes = new StringJoiner(" → ").add(formatHeapMegabytes());
    StringJoiner admittedPercentages = new StringJoiner(" → ");
    boolean isStillThrottled = true;
    for (int stage = 0; stage < STAGE_COUNT; stage++) {
      long admittedCount =
          IntStream.rangeClosed(stage * keysPerStage + 1, (stage + 1) * keysPerStage)
              .parallel()
              .filter(keyIndex -> !isRejected(keyIndex))
              .count();
      admittedPercentages.add(100 * admittedCount / keysPerStage + "%");
      heapSizes.add(formatHeapMegabytes());
      isStillThrottled &= isRejected(0);
    }
    System.out.println(
        heapSizes + "\t" + admittedPercentages + "\t" + (isStillThrottled ? "yes" : "NO"));
  }

  /** Keys are 8,192 characters long and differ only in the middle. */
  private static boolean isRejected(int keyIndex) {
    return BenchmarkChecks.isRejected(
        () -> App.serve(PADDING + (1_000_000_000 + keyIndex) + PADDING));
  }

  private static String formatHeapMegabytes() {
    return String.format(
        Locale.ROOT, "%.1f", SystemInfo.measureHeapBytesAfterGc() / SystemInfo.BYTES_PER_MEGABYTE);
  }
}
