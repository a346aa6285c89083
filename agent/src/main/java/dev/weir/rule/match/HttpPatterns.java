package dev.weir.rule.match;

import dev.weir.rule.value.ValueObject;
import java.util.Collections;
import java.util.List;

/** A list of inbound or outbound patterns that matches if any of them does. */
public final class HttpPatterns extends ValueObject {
  public static final HttpPatterns NONE = new HttpPatterns(Collections.emptyList());

  public final List<? extends CallPattern> patterns;
  private final RouteIndex<CallPattern> index = new RouteIndex<>();

  public HttpPatterns(List<? extends CallPattern> patterns) {
    this.patterns = patterns;
    for (CallPattern pattern : patterns) {
      index.add((HttpPattern) pattern, pattern);
    }
  }

  public boolean isEmpty() {
    return patterns.isEmpty();
  }

  public boolean matches(HttpRoute route) {
    return !isEmpty() && !index.find(route).isEmpty();
  }

  @Override
  protected List<?> listValues() {
    return Collections.singletonList(patterns);
  }
}
