package dev.weir.engine.metrics;

import dev.weir.time.Clock;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A rule's most frequently rejected keys, by the Space-Saving algorithm: a new key takes the slot
 * with the minimum weight and inherits that weight, so a key with more than one in {@link
 * #MAX_SLOTS} of the rejections is never evicted. The reported count is the key's own since it took
 * its slot.
 */
final class TopRejectedKeys {
  static final int MAX_SLOTS = 32;

  /** A key that has not been rejected for this long expires. */
  static final long RETENTION_NANOS = 600_000_000_000L;

  private static final class Slot {
    long keyId;
    long weight;
    long count;
    long lastRejectionNanos;
    @Nullable String label;
  }

  private final Clock clock;
  private final List<Slot> slots = new ArrayList<>(0);

  TopRejectedKeys(Clock clock) {
    this.clock = clock;
  }

  /**
   * Counts a rejection, and returns whether the key now needs a {@linkplain #setLabel label}. A key
   * that evicts another needs one only at its second rejection, so many distinct keys create no
   * labels.
   */
  synchronized boolean countRejection(long keyId) {
    long nowNanos = clock.getCoarseNanos();
    Slot minWeightSlot = null;
    for (Slot slot : slots) {
      if (nowNanos - slot.lastRejectionNanos > RETENTION_NANOS) {
        slot.weight = 0;
        slot.count = 0;
      }
      if (slot.keyId == keyId) {
        return incrementSlot(slot, nowNanos);
      }
      if (minWeightSlot == null || slot.weight < minWeightSlot.weight) {
        minWeightSlot = slot;
      }
    }
    if (minWeightSlot == null || (minWeightSlot.weight > 0 && slots.size() < MAX_SLOTS)) {
      minWeightSlot = new Slot();
      slots.add(minWeightSlot);
    }
    minWeightSlot.keyId = keyId;
    minWeightSlot.count = 0;
    minWeightSlot.label = null;
    return incrementSlot(minWeightSlot, nowNanos) && minWeightSlot.weight == 1;
  }

  private static boolean incrementSlot(Slot slot, long nowNanos) {
    slot.weight++;
    slot.count++;
    slot.lastRejectionNanos = nowNanos;
    return slot.label == null;
  }

  synchronized void setLabel(long keyId, String label) {
    for (Slot slot : slots) {
      if (slot.keyId == keyId) {
        slot.label = label;
      }
    }
  }

  /**
   * Returns rejection counts by label, in descending order. Identical masked labels get a numeric
   * suffix.
   */
  synchronized Map<String, Long> getTopKeys(int maxKeys) {
    List<Slot> sortedSlots = new ArrayList<>(slots);
    sortedSlots.sort(Comparator.comparingLong(slot -> -slot.count));
    Map<String, Long> countsByLabel = new LinkedHashMap<>();
    long nowNanos = clock.getCoarseNanos();
    for (Slot slot : sortedSlots) {
      String label = slot.label;
      if (label != null
          && nowNanos - slot.lastRejectionNanos <= RETENTION_NANOS
          && countsByLabel.size() < maxKeys) {
        countsByLabel.put(
            countsByLabel.containsKey(label) ? label + " #" + (countsByLabel.size() + 1) : label,
            slot.count);
      }
    }
    return countsByLabel;
  }
}
