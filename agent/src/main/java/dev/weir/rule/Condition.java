package dev.weir.rule;

import dev.weir.rule.match.GlobSet;
import dev.weir.rule.match.HttpPatterns;
import dev.weir.rule.match.IpRange;
import dev.weir.rule.value.ValueObject;
import java.util.Arrays;
import java.util.List;
import java.util.Map;

/**
 * A {@code when} or {@code unless} condition. It matches if all of its parts match. A list matches
 * if any item does.
 */
public final class Condition extends ValueObject {
  /**
   * The headers, query parameters, cookies and arguments that must be present, and patterns for
   * their values.
   */
  public final Map<AttributeKey, GlobSet> valuePatterns;

  /** If empty, every client matches. */
  public final List<IpRange> clientRanges;

  /**
   * Patterns for the inbound request that the thread is handling. If empty, no inbound request is
   * required.
   */
  public final HttpPatterns inboundPatterns;

  public Condition(
      Map<AttributeKey, GlobSet> valuePatterns,
      List<IpRange> clientRanges,
      HttpPatterns inboundPatterns) {
    this.valuePatterns = valuePatterns;
    this.clientRanges = clientRanges;
    this.inboundPatterns = inboundPatterns;
  }

  public boolean requiresInboundRequest() {
    return !inboundPatterns.isEmpty();
  }

  @Override
  protected List<?> listValues() {
    return Arrays.asList(valuePatterns, clientRanges, inboundPatterns);
  }
}
