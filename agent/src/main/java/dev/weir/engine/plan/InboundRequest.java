package dev.weir.engine.plan;

import dev.weir.rule.AttributeKey;
import dev.weir.rule.Condition;
import dev.weir.rule.match.IpAddress;
import java.util.Collection;
import org.jspecify.annotations.Nullable;

/** The inbound request that a thread is working on, as the calls nested in it see it. */
public abstract class InboundRequest {
  /** Whether no rule applies to the request or to its nested calls. */
  public final boolean isExempt;

  protected InboundRequest(boolean isExempt) {
    this.isExempt = isExempt;
  }

  /** Whether the request does not modify data. */
  public abstract boolean isRead();

  public abstract @Nullable String getTraceId();

  public abstract @Nullable IpAddress getClientAddress();

  /** Returns the value of the key {@code ip}. */
  protected final @Nullable String getClientKey() {
    IpAddress clientAddress = getClientAddress();
    return clientAddress == null ? null : clientAddress.toClientKey();
  }

  /** Returns null if the request has no value for {@code key}. */
  public abstract @Nullable String getValue(AttributeKey key);

  /** Whether the request matches the {@code inbound} patterns of {@code condition}. */
  public abstract boolean matchesInboundPatterns(Condition condition);

  /**
   * Returns a copy that any thread may read after the server has recycled its request object. It
   * has the values of {@code ip} and {@code keys}.
   */
  public abstract InboundRequest createCopy(Collection<AttributeKey> keys);
}
