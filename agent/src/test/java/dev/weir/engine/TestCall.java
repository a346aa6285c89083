package dev.weir.engine;

import dev.weir.engine.context.ThreadContext;
import dev.weir.engine.http.HttpCallAttributes;
import dev.weir.engine.http.HttpRequestView;
import dev.weir.engine.http.InboundTarget;
import dev.weir.engine.http.OutboundTarget;
import dev.weir.engine.jdbc.JdbcCallAttributes;
import dev.weir.engine.jdbc.JdbcTarget;
import dev.weir.engine.method.MethodCallAttributes;
import dev.weir.engine.method.MethodTarget;
import dev.weir.engine.plan.ActiveRuleSet;
import dev.weir.engine.plan.CallAttributes;
import dev.weir.engine.plan.GuardChain;
import dev.weir.rule.match.MethodSignature;
import dev.weir.rule.match.UrlPath;
import java.net.URI;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** A call as an adapter would describe it to the engine. */
public interface TestCall {
  String DATABASE = "jdbc:postgresql://db/orders";

  GuardChain matchChain(ActiveRuleSet rules);

  CallAttributes createAttributes(ThreadContext threadContext);

  /** Creates a call of the method {@code name} of {@code app.Shop}. */
  static TestCall forMethod(String name, Object... arguments) {
    List<MethodSignature> signatures = List.of(new MethodSignature("app.Shop", name, List.of()));
    return new NonHttpCall(
        rules -> MethodTarget.matchMethod(rules, signatures),
        threadContext -> new MethodCallAttributes(threadContext, signatures, arguments));
  }

  static TestCall forStatement(String database) {
    return new NonHttpCall(
        rules -> JdbcTarget.matchStatement(rules, database, "select 1"),
        threadContext -> new JdbcCallAttributes(threadContext, database));
  }

  static TestCall forConnect() {
    return new NonHttpCall(
        rules -> JdbcTarget.matchConnect(rules, DATABASE),
        threadContext -> new JdbcCallAttributes(threadContext, DATABASE));
  }

  static HttpCall forInbound(String pathAndQuery) {
    return new HttpCall(true, URI.create("http://shop.test" + pathAndQuery));
  }

  static HttpCall forOutbound(String url) {
    return new HttpCall(false, URI.create(url));
  }

  /** A method or JDBC call. */
  record NonHttpCall(
      Function<ActiveRuleSet, GuardChain> chainMatcher,
      Function<ThreadContext, CallAttributes> attributesFactory)
      implements TestCall {
    @Override
    public GuardChain matchChain(ActiveRuleSet rules) {
      return chainMatcher.apply(rules);
    }

    @Override
    public CallAttributes createAttributes(ThreadContext threadContext) {
      return attributesFactory.apply(threadContext);
    }
  }

  /** A GET request. */
  final class HttpCall extends HttpRequestView implements TestCall {
    final boolean isInbound;
    private final URI uri;
    private final Map<String, List<String>> headers = new HashMap<>();
    private String peerAddress = "192.0.2.1";

    private HttpCall(boolean isInbound, URI uri) {
      this.isInbound = isInbound;
      this.uri = uri;
    }

    /** Adds a header line. {@code name} is in lower case. */
    public HttpCall withHeader(String name, String value) {
      headers.computeIfAbsent(name, _ -> new ArrayList<>()).add(value);
      return this;
    }

    public HttpCall withPeerAddress(String address) {
      peerAddress = address;
      return this;
    }

    @Override
    public GuardChain matchChain(ActiveRuleSet rules) {
      return isInbound
          ? InboundTarget.matchRequest(rules, this)
          : OutboundTarget.matchRequest(rules, this);
    }

    @Override
    public CallAttributes createAttributes(ThreadContext threadContext) {
      return new HttpCallAttributes(threadContext, this);
    }

    @Override
    public List<String> getHeaderValues(String name) {
      return headers.getOrDefault(name, List.of());
    }

    @Override
    public String getRawQuery() {
      return uri.getRawQuery();
    }

    @Override
    public String getPeerAddress() {
      return peerAddress;
    }

    @Override
    public String getMethod() {
      return "GET";
    }

    @Override
    public String getPath() {
      return UrlPath.normalize(uri.getRawPath());
    }

    @Override
    public String getScheme() {
      return uri.getScheme();
    }

    @Override
    public String getHost() {
      return uri.getHost();
    }

    @Override
    public int getPort() {
      return uri.getPort() < 0 ? 80 : uri.getPort();
    }
  }
}
