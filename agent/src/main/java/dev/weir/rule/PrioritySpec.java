package dev.weir.rule;

import dev.weir.rule.match.CallMatcher;
import dev.weir.rule.value.ValueObject;
import java.util.Arrays;
import java.util.List;

/** {@code shed-first} and {@code shed-last}, which assign a {@link Priority} to each call. */
public final class PrioritySpec extends ValueObject {
  public final CallMatcher shedFirst;
  public final CallMatcher shedLast;

  public PrioritySpec(CallMatcher shedFirst, CallMatcher shedLast) {
    this.shedFirst = shedFirst;
    this.shedLast = shedLast;
  }

  public boolean isEmpty() {
    return shedFirst.isEmpty() && shedLast.isEmpty();
  }

  boolean readsSql() {
    return shedFirst.sqlPatterns != null || shedLast.sqlPatterns != null;
  }

  @Override
  protected List<?> listValues() {
    return Arrays.asList(shedFirst, shedLast);
  }
}
