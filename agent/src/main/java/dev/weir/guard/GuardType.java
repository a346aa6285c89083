package dev.weir.guard;

import dev.weir.config.reader.GuardReader;
import dev.weir.rule.GuardSpec;
import dev.weir.rule.PartitionSpec;
import dev.weir.rule.Rule;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A kind of guard that a rule can have, such as {@code limit}. To add one, extend this class,
 * {@link GuardSpec} and {@link Guard} in a package of its own, and list it in {@code GuardTypes}.
 * Every type is loaded at startup, so keep its reader and other large code in separate classes.
 */
public abstract class GuardType implements GuardReader {
  private static final int SHARED_RANK = 1 << 16;

  /** The rank of a guard that only records metrics: after all guards that can reject the call. */
  public static final int METRICS_RANK = SHARED_RANK << 1;

  private static final int OBSERVED_RANK = METRICS_RANK << 1;

  private final String name;
  private final int order;

  protected GuardType(String name, int order) {
    this.name = name;
    this.order = order;
  }

  @Override
  public final String getName() {
    return name;
  }

  @Override
  public final int getOrder() {
    return order;
  }

  /**
   * Defines the order in which a call acquires the guards of all its rules: by ascending rank, then
   * by rule name. Enforced guards precede observed ones. Shared guards follow local ones, so that
   * only an otherwise admissible call queries Redis. Within a type, keyed guards come first, so
   * that a client over its own limit never holds, even briefly, a permit that others need.
   */
  public final int computeRank(boolean isObserved, boolean isShared, PartitionSpec partition) {
    return (isObserved ? OBSERVED_RANK : 0)
        + (isShared ? SHARED_RANK : 0)
        + order * 2
        + (partition.isKeyed() ? 0 : 1);
  }

  /**
   * Creates a guard for each spec of this type in {@code rule}, which has at least one.
   *
   * @param previousGuards this type's guards in the rule's previous version, whose state the new
   *     guards inherit
   */
  public abstract List<? extends Guard> createGuards(
      Rule rule, boolean isObserved, List<Guard> previousGuards, GuardContext context);

  /** Whether a rejection means that the caller exceeded a quota, which HTTP reports as 429. */
  public boolean enforcesQuota() {
    return false;
  }

  /** Whether its guards publish their own events, so that their rejections need none. */
  public boolean publishesEvents() {
    return false;
  }

  /**
   * Returns the guard's limit for the status page, such as {@code 5/s}, or null. It must not
   * contain the value of a key, which may be a secret.
   */
  public @Nullable String describeLimit(GuardSpec spec, Map<Gauge, Integer> gauges) {
    return null;
  }
}
