package dev.weir.engine.http;

import dev.weir.engine.plan.CallDescription;
import dev.weir.rule.Rule;
import dev.weir.rule.RuleSet;
import dev.weir.rule.TargetType;
import dev.weir.rule.index.HttpRuleIndex;
import dev.weir.rule.match.CallMatcher;
import dev.weir.rule.match.HttpPattern;
import dev.weir.rule.match.HttpRoute;
import dev.weir.rule.match.UrlPath;
import java.net.MalformedURLException;
import java.net.URL;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** An inbound or outbound request. */
final class HttpCallDescription implements CallDescription, HttpRoute {
  private final TargetType target;
  private final String method;
  private final URL url;

  private HttpCallDescription(TargetType target, String method, URL url) {
    this.target = target;
    this.method = method;
    this.url = url;
  }

  /**
   * Parses {@code [METHOD ]address}. Throws {@link IllegalArgumentException} with a usage hint if
   * {@code text} is invalid.
   */
  static HttpCallDescription parse(TargetType target, String text) {
    String[] tokens = text.split("\\s+", -1);
    String method = tokens.length == 2 ? tokens[0].toUpperCase(Locale.ROOT) : "GET";
    String address = tokens[tokens.length - 1];
    boolean inbound = target.isServer();
    String hint =
        "write the call as " + (inbound ? "\"GET /api/x\"" : "\"GET https://api.example.com/x\"");
    if (!address.matches("(?i)https?://.*")) {
      if (inbound != address.startsWith("/") || address.matches("\\w+://.*")) {
        throw new IllegalArgumentException(hint);
      }
      address = (inbound ? "http://localhost" : "https://") + address;
    }
    try {
      // URL, unlike URI, accepts the unescaped characters and nonstandard hosts that real calls
      // have.
      URL url = new URL(address);
      if (tokens.length > 2 || !method.matches("[A-Z]+") || url.getHost().isEmpty()) {
        throw new IllegalArgumentException(hint);
      }
      return new HttpCallDescription(target, method, url);
    } catch (MalformedURLException e) {
      throw new IllegalArgumentException(hint, e);
    }
  }

  @Override
  public TargetType getTarget() {
    return target;
  }

  @Override
  public boolean isMatchedBy(Rule rule) {
    HttpRuleIndex<Rule> index = new HttpRuleIndex<>();
    index.add(rule.selector, rule);
    return !index.find(this).isEmpty();
  }

  @Override
  public boolean isSelectedBy(CallMatcher matcher) {
    return matcher.matches(this);
  }

  @Override
  public @Nullable String describeNearMiss(Rule rule) {
    List<String> methods = new ArrayList<>();
    for (String otherMethod : Arrays.asList("GET", "POST", "PUT", "PATCH", "DELETE")) {
      if (new HttpCallDescription(target, otherMethod, url).isMatchedBy(rule)) {
        methods.add(otherMethod);
      }
    }
    return methods.isEmpty() ? null : "it covers this path for " + String.join(", ", methods);
  }

  @Override
  public boolean isExempt(RuleSet rules) {
    return target.isServer() && rules.exempt.matches(this);
  }

  @Override
  public String getMethod() {
    return method;
  }

  @Override
  public String getPath() {
    return UrlPath.normalize(url.getPath());
  }

  @Override
  public String getScheme() {
    return url.getProtocol();
  }

  @Override
  public String getHost() {
    return HttpPattern.normalizeHost(url.getHost());
  }

  @Override
  public int getPort() {
    return url.getPort() < 0 ? url.getDefaultPort() : url.getPort();
  }

  @Override
  public String toString() {
    String origin = target.isServer() ? "" : getScheme() + "://" + getHost() + ":" + getPort();
    return method + " " + origin + getPath();
  }
}
