package dev.weir.engine.http;

import dev.weir.engine.plan.InboundRequest;
import dev.weir.rule.AttributeKey;
import dev.weir.rule.Condition;
import dev.weir.rule.match.HttpRoute;
import dev.weir.rule.match.IpAddress;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What rules can read from an inbound HTTP request, without a reference to it. Immutable. */
final class InboundHttpRequestCopy extends InboundRequest implements HttpRoute {
  private final String method;
  private final String path;
  private final boolean isRead;
  private final @Nullable String traceId;
  private final @Nullable IpAddress clientAddress;
  private final Map<AttributeKey, @Nullable String> values;

  InboundHttpRequestCopy(InboundRequest source, HttpRoute route, Collection<AttributeKey> keys) {
    super(source.isExempt);
    method = route.getMethod();
    path = route.getPath();
    isRead = source.isRead();
    traceId = source.getTraceId();
    clientAddress = source.getClientAddress();
    values =
        keys.isEmpty() ? Collections.<AttributeKey, @Nullable String>emptyMap() : new HashMap<>();
    for (AttributeKey key : keys) {
      values.put(key, source.getValue(key));
    }
  }

  @Override
  public boolean isRead() {
    return isRead;
  }

  @Override
  public @Nullable String getTraceId() {
    return traceId;
  }

  @Override
  public @Nullable IpAddress getClientAddress() {
    return clientAddress;
  }

  @Override
  public @Nullable String getValue(AttributeKey key) {
    return key.kind == AttributeKey.Kind.IP ? getClientKey() : values.get(key);
  }

  @Override
  public boolean matchesInboundPatterns(Condition condition) {
    return condition.inboundPatterns.matches(this);
  }

  @Override
  public InboundRequest createCopy(Collection<AttributeKey> keys) {
    return this;
  }

  @Override
  public String getMethod() {
    return method;
  }

  @Override
  public String getPath() {
    return path;
  }

  // Inbound patterns have no scheme, host or port.

  @Override
  public String getScheme() {
    return "";
  }

  @Override
  public String getHost() {
    return "";
  }

  @Override
  public int getPort() {
    return 0;
  }
}
