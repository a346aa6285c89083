package dev.weir.engine.http;

import dev.weir.engine.plan.InboundRequest;
import dev.weir.rule.AttributeKey;
import dev.weir.rule.Condition;
import dev.weir.rule.RuleSet;
import dev.weir.rule.match.IpAddress;
import dev.weir.rule.match.IpRange;
import java.util.Collection;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** An inbound HTTP request that is read on demand, and so only while its server's thread has it. */
public final class InboundHttpRequest extends InboundRequest {
  private final HttpRequestView request;
  private final List<IpRange> trustedProxies;
  private @Nullable IpAddress clientAddress;
  private @Nullable String traceId;
  private boolean isTraceIdResolved;

  public InboundHttpRequest(HttpRequestView request, RuleSet rules) {
    super(rules.exempt.matches(request));
    this.request = request;
    trustedProxies = rules.trustedProxies;
  }

  @Override
  public boolean isRead() {
    return request.isRead();
  }

  @Override
  public @Nullable String getTraceId() {
    if (!isTraceIdResolved) {
      isTraceIdResolved = true;
      traceId = request.extractTraceId();
    }
    return traceId;
  }

  @Override
  public @Nullable String getValue(AttributeKey key) {
    return key.kind == AttributeKey.Kind.IP ? getClientKey() : request.getValue(key);
  }

  @Override
  public boolean matchesInboundPatterns(Condition condition) {
    return condition.inboundPatterns.matches(request);
  }

  @Override
  public InboundRequest createCopy(Collection<AttributeKey> keys) {
    return new InboundHttpRequestCopy(this, request, keys);
  }

  /**
   * Returns the nearest hop that is not a trusted proxy. That hop could have forged any earlier
   * address.
   */
  @Override
  public @Nullable IpAddress getClientAddress() {
    if (clientAddress == null) {
      String peer = request.getPeerAddress();
      IpAddress address = peer == null ? null : IpAddress.parse(peer);
      clientAddress =
          address != null && isTrusted(address) ? resolveForwardedAddress(address) : address;
    }
    return clientAddress;
  }

  private IpAddress resolveForwardedAddress(IpAddress proxy) {
    String forwardedFor = String.join(",", request.getHeaderValues("x-forwarded-for"));
    IpAddress hop = proxy;
    for (int end = forwardedFor.length(); end > 0 && isTrusted(hop); ) {
      int commaIndex = forwardedFor.lastIndexOf(',', end - 1);
      IpAddress previousHop = IpAddress.parse(forwardedFor.substring(commaIndex + 1, end));
      if (previousHop == null) {
        break;
      }
      hop = previousHop;
      end = commaIndex;
    }
    return hop;
  }

  private boolean isTrusted(IpAddress address) {
    return IpRange.anyContains(trustedProxies, address);
  }
}
