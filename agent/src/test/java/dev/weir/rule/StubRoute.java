package dev.weir.rule;

import dev.weir.rule.match.HttpRoute;

public record StubRoute(String method, String scheme, String host, int port, String path)
    implements HttpRoute {
  public static StubRoute ofInbound(String method, String path) {
    return new StubRoute(method, "http", "", 80, path);
  }

  @Override
  public String getMethod() {
    return method;
  }

  @Override
  public String getScheme() {
    return scheme;
  }

  @Override
  public String getHost() {
    return host;
  }

  @Override
  public int getPort() {
    return port;
  }

  @Override
  public String getPath() {
    return path;
  }
}
