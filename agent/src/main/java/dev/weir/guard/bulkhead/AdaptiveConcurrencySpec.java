package dev.weir.guard.bulkhead;

import dev.weir.rule.PrioritySpec;
import dev.weir.rule.match.CallMatcher;
import dev.weir.rule.value.ValueObject;
import java.util.Arrays;
import java.util.List;

/** The settings of {@code max = auto}. */
public final class AdaptiveConcurrencySpec extends ValueObject {
  public static final int DEFAULT_FLOOR = 1;

  public final int floor;

  /** May be {@link ConcurrencySpec#UNLIMITED}. */
  public final int ceiling;

  public final PrioritySpec priorities;

  public AdaptiveConcurrencySpec(
      int floor, int ceiling, CallMatcher shedFirst, CallMatcher shedLast) {
    this.floor = floor;
    this.ceiling = ceiling;
    priorities = new PrioritySpec(shedFirst, shedLast);
  }

  @Override
  protected List<?> listValues() {
    return Arrays.asList(floor, ceiling, priorities);
  }
}
