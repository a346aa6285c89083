package dev.weir.guard.ratelimit;

import java.util.concurrent.atomic.AtomicLongArray;

/**
 * Records, in fixed memory, the time until which each evicted key has a deficit. The estimate is
 * never too early, so eviction never resets a key's usage.
 *
 * <p>A deficit is stored in a slot of its key's row, with the key's tag, where it affects no other
 * key. If all slots of the row hold unexpired deficits, it raises two shared cells instead, of
 * which a key reads the minimum. Cells alone would reject too many new keys of a leaky bucket,
 * which has no burst to absorb another key's deficit.
 */
final class EvictedKeySketch {
  /** Of a key, only this many bits are used: its row and its tag, or else its two cells. */
  private static final int ID_BITS = 36;

  private static final int CELL_BITS = ID_BITS / 2;
  private static final int TAG_BITS = 20;
  private static final long TAG_MASK = (1L << TAG_BITS) - 1;
  private static final int SLOTS_PER_ROW = 4;

  /** Each holds a time, rounded up to about a millisecond, with a tag in its low bits. */
  private final AtomicLongArray slots = new AtomicLongArray(SLOTS_PER_ROW << (ID_BITS - TAG_BITS));

  private final AtomicLongArray cells = new AtomicLongArray(1 << CELL_BITS);

  void addDeficit(long key, long untilNanos, long now) {
    long id = toId(key);
    long entry = ((untilNanos + TAG_MASK) & ~TAG_MASK) | (id & TAG_MASK);
    for (int i = getRowOffset(id); i < getRowOffset(id) + SLOTS_PER_ROW; i++) {
      long oldEntry = slots.get(i);
      boolean replaceable =
          getTimeNanos(oldEntry) <= now || (hasTag(oldEntry, id) && oldEntry <= entry);
      if (replaceable && slots.compareAndSet(i, oldEntry, entry)) {
        return;
      }
    }
    cells.accumulateAndGet(getFirstCellIndex(id), untilNanos, Math::max);
    cells.accumulateAndGet(getSecondCellIndex(id), untilNanos, Math::max);
  }

  /** Adds the deficits of {@code other}, with each remaining time multiplied by {@code scale}. */
  void addAll(EvictedKeySketch other, long now, double scale) {
    for (int i = 0; i < slots.length(); i++) {
      long entry = other.slots.get(i);
      if (getTimeNanos(entry) > now) {
        long id = ((long) (i / SLOTS_PER_ROW) << TAG_BITS) | (entry & TAG_MASK);
        addDeficit(
            id << (Long.SIZE - ID_BITS),
            now + RateLimitAlgorithm.clampWaitNanos((getTimeNanos(entry) - now) * scale),
            now);
      }
    }
    for (int i = 0; i < cells.length(); i++) {
      long remainingNanos = other.cells.get(i) - now;
      if (remainingNanos > 0) {
        cells.accumulateAndGet(
            i, now + RateLimitAlgorithm.clampWaitNanos(remainingNanos * scale), Math::max);
      }
    }
  }

  long getDeficitEndNanos(long key) {
    long id = toId(key);
    long untilNanos = Math.min(cells.get(getFirstCellIndex(id)), cells.get(getSecondCellIndex(id)));
    for (int i = getRowOffset(id); i < getRowOffset(id) + SLOTS_PER_ROW; i++) {
      long entry = slots.get(i);
      if (hasTag(entry, id)) {
        untilNanos = Math.max(untilNanos, getTimeNanos(entry));
      }
    }
    return untilNanos;
  }

  private static long toId(long key) {
    return key >>> (Long.SIZE - ID_BITS);
  }

  private static int getRowOffset(long id) {
    return (int) (id >>> TAG_BITS) * SLOTS_PER_ROW;
  }

  private static boolean hasTag(long entry, long id) {
    return ((entry ^ id) & TAG_MASK) == 0;
  }

  private static long getTimeNanos(long entry) {
    return entry & ~TAG_MASK;
  }

  private static int getFirstCellIndex(long id) {
    return (int) (id >>> CELL_BITS);
  }

  private static int getSecondCellIndex(long id) {
    return (int) id & ((1 << CELL_BITS) - 1);
  }
}
