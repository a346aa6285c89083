package dev.weir.guard.metrics;

import java.util.concurrent.atomic.LongAdder;

/** An array of counters that many threads increment. */
public final class LongAdderArray {
  private final LongAdder[] cells;

  public LongAdderArray(int length) {
    cells = new LongAdder[length];
    for (int i = 0; i < length; i++) {
      cells[i] = new LongAdder();
    }
  }

  public void increment(int index) {
    cells[index].increment();
  }

  long getSum(int index) {
    return cells[index].sum();
  }

  public long[] getSums() {
    long[] counts = new long[cells.length];
    for (int i = 0; i < counts.length; i++) {
      counts[i] = getSum(i);
    }
    return counts;
  }
}
