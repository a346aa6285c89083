package dev.weir.rule;

import dev.weir.rule.text.TextFormat;
import dev.weir.rule.value.ValueObject;
import java.util.Arrays;
import java.util.List;

/** A guard's {@code wait} and {@code max-waiting}. */
public final class QueueSpec extends ValueObject {
  public static final long FOREVER = TextFormat.FOREVER_NANOS;
  public static final int UNBOUNDED = Integer.MAX_VALUE;
  public static final QueueSpec NONE = new QueueSpec(0, 0);

  public final long maxWaitNanos;
  public final int maxWaiting;

  public QueueSpec(long maxWaitNanos, int maxWaiting) {
    this.maxWaitNanos = maxWaitNanos;
    this.maxWaiting = maxWaiting;
  }

  public boolean allowsWaiting() {
    return maxWaitNanos > 0 && maxWaiting > 0;
  }

  @Override
  protected List<?> listValues() {
    return Arrays.asList(maxWaitNanos, maxWaiting);
  }
}
