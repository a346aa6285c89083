package dev.weir.guard;

/** Lays out a counter for each thread stripe, so that no two counters share a cache line. */
public final class StripeLayout {
  public static final int STRIPE_COUNT =
      Math.min(64, Integer.highestOneBit(Runtime.getRuntime().availableProcessors() * 4 - 1));

  /** The distance between cells, in ints. Processors fetch cache lines in pairs. */
  private static final int CELL_SPACING = 32;

  /** The length of an int array that holds all the cells. */
  public static final int ARRAY_LENGTH = (STRIPE_COUNT + 2) * CELL_SPACING;

  private StripeLayout() {}

  public static int getStripeIndex(int threadHash) {
    return threadHash & (STRIPE_COUNT - 1);
  }

  public static int getCellIndex(int threadHash) {
    return (getStripeIndex(threadHash) + 1) * CELL_SPACING;
  }
}
