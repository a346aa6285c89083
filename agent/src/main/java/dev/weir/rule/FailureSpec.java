package dev.weir.rule;

import dev.weir.rule.match.GlobSet;
import dev.weir.rule.value.ValueObject;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A rule's {@code failure} settings. A null field selects the default for the target type. */
public final class FailureSpec extends ValueObject {
  public static final FailureSpec DEFAULT =
      new FailureSpec(null, null, Collections.emptyMap(), new BitSet(), Collections.emptySet());

  public final @Nullable BitSet statuses;

  /** Class names. Each also matches its subclasses. */
  public final @Nullable Set<String> exceptions;

  /** Response headers, by lower-case name, and the values that mark a failure. */
  public final Map<String, GlobSet> headers;

  /** The statuses in {@code ignore}, which lists statuses and class names together. */
  public final BitSet ignoredStatuses;

  public final Set<String> ignoredExceptions;

  public FailureSpec(
      @Nullable BitSet statuses,
      @Nullable Set<String> exceptions,
      Map<String, GlobSet> headers,
      BitSet ignoredStatuses,
      Set<String> ignoredExceptions) {
    this.statuses = statuses;
    this.exceptions = exceptions;
    this.headers = headers;
    this.ignoredStatuses = ignoredStatuses;
    this.ignoredExceptions = ignoredExceptions;
  }

  @Override
  protected List<?> listValues() {
    return Arrays.asList(statuses, exceptions, headers, ignoredStatuses, ignoredExceptions);
  }
}
