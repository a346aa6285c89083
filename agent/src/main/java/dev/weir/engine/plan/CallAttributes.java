package dev.weir.engine.plan;

import dev.weir.rule.AttributeKey;
import dev.weir.rule.Condition;
import dev.weir.rule.match.CallPattern;
import dev.weir.rule.match.GlobSet;
import dev.weir.rule.match.IpAddress;
import dev.weir.rule.match.IpRange;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The attributes of one call that keys and conditions read. Each target type has a subclass, which
 * supplies the call's own values. Any other value comes from the thread's inbound request.
 */
public abstract class CallAttributes implements KeyValues {
  /** For a chain that reads no attributes. */
  public static final CallAttributes EMPTY =
      new CallAttributes(null) {
        @Override
        protected boolean matchesPattern(CallPattern pattern, ActiveRule rule) {
          return false;
        }
      };

  private final @Nullable InboundRequest inboundRequest;

  /**
   * Caches the key that the latest condition read, since rules for tenants or tiers all read the
   * same key.
   */
  private @Nullable AttributeKey cachedKey;

  private @Nullable String cachedValue;

  protected CallAttributes(@Nullable InboundRequest inboundRequest) {
    this.inboundRequest = inboundRequest;
  }

  /** Returns the call's own request, or null if its protocol has none. */
  public @Nullable CallRequest getRequest() {
    return null;
  }

  /** Returns the inbound request's value for {@code key}. */
  @Override
  public @Nullable String getValue(AttributeKey key, ActiveRule rule) {
    return inboundRequest == null ? null : inboundRequest.getValue(key);
  }

  /** Whether {@code pattern}, which is one of those of {@code rule}, matches this call. */
  protected abstract boolean matchesPattern(CallPattern pattern, ActiveRule rule);

  final boolean meetsCondition(Condition condition, ActiveRule rule) {
    if (condition.requiresInboundRequest()
        && (inboundRequest == null || !inboundRequest.matchesInboundPatterns(condition))) {
      return false;
    }
    if (!condition.clientRanges.isEmpty()) {
      IpAddress clientAddress = inboundRequest == null ? null : inboundRequest.getClientAddress();
      if (clientAddress == null || !IpRange.anyContains(condition.clientRanges, clientAddress)) {
        return false;
      }
    }
    for (Map.Entry<AttributeKey, GlobSet> requiredValue : condition.valuePatterns.entrySet()) {
      AttributeKey key = requiredValue.getKey();
      if (key.kind == AttributeKey.Kind.SEGMENT || !key.equals(cachedKey)) {
        cachedValue = getValue(key, rule);
        cachedKey = key;
      }
      if (cachedValue == null || !requiredValue.getValue().matches(cachedValue)) {
        return false;
      }
    }
    return true;
  }

  /** Returns how specifically {@code rule}, which matches this call, selects it. */
  final int getSpecificity(ActiveRule rule) {
    return rule.rule.selector.computeSpecificity(pattern -> matchesPattern(pattern, rule));
  }
}
