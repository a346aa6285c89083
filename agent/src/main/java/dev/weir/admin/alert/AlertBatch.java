package dev.weir.admin.alert;

import dev.weir.event.Event;
import dev.weir.event.Severity;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;

/**
 * The events sent in one request. Beyond {@link #MAX_ITEMS}, the most severe are kept and the
 * others are counted.
 */
final class AlertBatch {
  static final int MAX_ITEMS = 10;

  /** An event, and the number of earlier events on its topic that it supersedes. */
  static final class Item {
    final Event event;
    final int suppressedCount;

    Item(Event event, int suppressedCount) {
      this.event = event;
      this.suppressedCount = suppressedCount;
    }
  }

  private static final Comparator<Item> BY_SEVERITY =
      Comparator.comparing(item -> item.event.kind.severity);

  /** Ordered oldest first. */
  final List<Item> items = new ArrayList<>();

  int omittedCount;

  void add(Event event, int suppressedCount) {
    items.add(new Item(event, suppressedCount));
    if (items.size() > MAX_ITEMS) {
      items.remove(Collections.min(items, BY_SEVERITY));
      omittedCount++;
    }
  }

  Severity getMaxSeverity() {
    return Collections.max(items, BY_SEVERITY).event.kind.severity;
  }
}
