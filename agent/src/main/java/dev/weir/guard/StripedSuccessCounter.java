package dev.weir.guard;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.LongAdder;

/**
 * A counter that a high-traffic thread increments without an atomic instruction. Such a thread's
 * permit is assigned its own cell, and one thread at a time uses a permit, so a cell has a single
 * writer. Cells are reassigned in each generation, which discards those of terminated threads. The
 * previous generation's cells are still read, in case a write was in progress when it ended.
 */
public final class StripedSuccessCounter {
  private static final int MAX_CELLS = 64;

  /**
   * A permit requests a cell once in this many calls, so a low-traffic circuit breaker has none.
   */
  private static final int CALLS_PER_CELL_REQUEST = 256;

  private static final List<WriterCell> NO_CELLS = Collections.emptyList();

  // Extends the counter to save a load on the hot path.
  @SuppressWarnings("serial")
  static final class WriterCell extends AtomicLong {
    private final List<WriterCell> generation;
    private long drainedCount;

    private WriterCell(List<WriterCell> generation) {
      this.generation = generation;
    }
  }

  private final LongAdder sharedCount = new LongAdder();
  private long drainedSharedCount;
  private volatile List<WriterCell> generation = NO_CELLS;
  private List<WriterCell> previousGeneration = NO_CELLS;

  public void increment(Permit permit) {
    WriterCell cell = permit.writerCell;
    if (cell != null && cell.generation == generation) {
      cell.lazySet(cell.get() + 1);
      return;
    }
    sharedCount.increment();
    if (++permit.sharedIncrementCount % CALLS_PER_CELL_REQUEST == 0) {
      assignCell(permit);
    }
  }

  private synchronized void assignCell(Permit permit) {
    List<WriterCell> cells = generation.isEmpty() ? new ArrayList<>() : generation;
    if (cells.size() < MAX_CELLS) {
      permit.writerCell = new WriterCell(cells);
      cells.add(permit.writerCell);
      generation = cells;
    }
  }

  /** Returns the number of successes since the previous invocation. */
  public synchronized long drainCount(boolean endGeneration) {
    long sum = sharedCount.sum();
    long count = sum - drainedSharedCount + drainCells(previousGeneration) + drainCells(generation);
    drainedSharedCount = sum;
    if (endGeneration) {
      previousGeneration = generation;
      generation = NO_CELLS;
    }
    return count;
  }

  private static long drainCells(List<WriterCell> cells) {
    long count = 0;
    for (int i = 0; i < cells.size(); i++) {
      WriterCell cell = cells.get(i);
      long total = cell.get();
      count += total - cell.drainedCount;
      cell.drainedCount = total;
    }
    return count;
  }
}
