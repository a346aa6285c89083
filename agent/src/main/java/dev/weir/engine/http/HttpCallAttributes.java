package dev.weir.engine.http;

import dev.weir.engine.context.ThreadContext;
import dev.weir.engine.plan.ActiveRule;
import dev.weir.engine.plan.CallAttributes;
import dev.weir.engine.plan.CallRequest;
import dev.weir.rule.AttributeKey;
import dev.weir.rule.Rule;
import dev.weir.rule.match.CallPattern;
import dev.weir.rule.match.HttpPattern;
import dev.weir.rule.match.RouteIndex;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The attributes of an inbound or outbound HTTP call. */
public final class HttpCallAttributes extends CallAttributes {
  private final HttpRequestView request;

  public HttpCallAttributes(ThreadContext threadContext, HttpRequestView request) {
    super(threadContext.getInboundRequest());
    this.request = request;
  }

  @Override
  public CallRequest getRequest() {
    return request;
  }

  @Override
  public @Nullable String getValue(AttributeKey key, ActiveRule rule) {
    if (key.kind == AttributeKey.Kind.IP) {
      return super.getValue(key, rule);
    }
    if (key.kind == AttributeKey.Kind.SEGMENT) {
      return getPathSegment(key.name, rule);
    }
    return key.kind == AttributeKey.Kind.HOST && rule.getTarget().isClient()
        ? request.getHost() + ":" + request.getPort()
        : request.getValue(key);
  }

  @Override
  protected boolean matchesPattern(CallPattern pattern, ActiveRule rule) {
    return findMatchingPatterns(rule).stream().anyMatch(entry -> entry.pattern == pattern);
  }

  /** Returns the value of {@code path.NAME} under {@code rule}, which matches the request. */
  private @Nullable String getPathSegment(String name, ActiveRule rule) {
    List<CallPattern> patterns = rule.rule.selector.patterns;
    if (patterns.size() == 1) {
      return ((HttpPattern) patterns.get(0)).extractPathVariable(name, request.getPath());
    }
    List<RouteIndex.Entry<Rule>> matches = findMatchingPatterns(rule);
    return matches.isEmpty()
        ? null
        : matches.get(0).pattern.extractPathVariable(name, request.getPath());
  }

  private List<RouteIndex.Entry<Rule>> findMatchingPatterns(ActiveRule rule) {
    @SuppressWarnings("unchecked") // Only this method sets it for an HTTP rule.
    RouteIndex<Rule> index = (RouteIndex<Rule>) rule.targetData;
    if (index == null) {
      index = new RouteIndex<>();
      for (CallPattern pattern : rule.rule.selector.patterns) {
        index.add((HttpPattern) pattern, rule.rule);
      }
      rule.targetData = index;
    }
    return index.find(request);
  }
}
