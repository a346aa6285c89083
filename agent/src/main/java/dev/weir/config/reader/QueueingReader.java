package dev.weir.config.reader;

import dev.weir.rule.QueueSpec;
import dev.weir.rule.Rate;
import dev.weir.rule.TargetType;

/** Reads a guard's {@code wait} and {@code max-waiting}. */
public final class QueueingReader {
  /** Bounded because each waiting inbound request occupies a container thread. */
  private static final int DEFAULT_INBOUND_MAX_WAITING = 50;

  private QueueingReader() {}

  public static QueueSpec read(ConfigBlock guard, TargetType target) {
    ConfigNode wait = guard.get("wait");
    long maxWaitNanos =
        wait != null && wait.equalsKeyword("forever")
            ? QueueSpec.FOREVER
            : guard.getDurationNanosOrZero("wait");
    if (maxWaitNanos == 0) {
      guard.rejectIfPresent(
          "max-waiting", "without wait; add a wait, such as wait = 2s, or remove it");
      return QueueSpec.NONE;
    }
    ConfigNode maxWaitingSetting = guard.get("max-waiting");
    if (maxWaitingSetting != null
        && (maxWaitingSetting.equalsKeyword("unlimited")
            || maxWaitingSetting.equalsKeyword("unbounded"))) {
      return new QueueSpec(maxWaitNanos, QueueSpec.UNBOUNDED);
    }
    int defaultMaxWaiting = target.isServer() ? DEFAULT_INBOUND_MAX_WAITING : QueueSpec.UNBOUNDED;
    return new QueueSpec(
        maxWaitNanos, (int) guard.getCount("max-waiting", 1, Rate.MAX_PERMITS, defaultMaxWaiting));
  }
}
