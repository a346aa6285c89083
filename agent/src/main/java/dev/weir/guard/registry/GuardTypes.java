package dev.weir.guard.registry;

import dev.weir.guard.GuardType;
import dev.weir.guard.bulkhead.type.ConcurrencyType;
import dev.weir.guard.circuitbreaker.CircuitBreakerType;
import dev.weir.guard.ratelimit.type.RateLimitType;
import dev.weir.rule.GuardSpec;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;

/** The guard types that a rule can have. */
public final class GuardTypes {
  /** Validation errors list the settings in this order. It is not the order of acquisition. */
  private static volatile List<GuardType> types =
      Collections.unmodifiableList(
          Arrays.asList(new RateLimitType(), new ConcurrencyType(), new CircuitBreakerType()));

  private GuardTypes() {}

  public static List<GuardType> getAll() {
    return types;
  }

  public static GuardType getType(GuardSpec spec) {
    for (GuardType type : types) {
      if (type.getName().equals(spec.getName())) {
        return type;
      }
    }
    throw new IllegalArgumentException("no guard type is named " + spec.getName());
  }

  /** For tests. Affects only the rules that are read and applied afterwards. */
  static void setAll(List<GuardType> newTypes) {
    types = newTypes;
  }
}
