package dev.weir.adapter.jdkhttpserver;

import com.sun.net.httpserver.HttpExchange;
import dev.weir.adapter.spi.DetachedCallRegistry;
import dev.weir.adapter.spi.http.HttpServerExchange;
import dev.weir.engine.admission.CallPermits;
import dev.weir.engine.admission.DetachedCall;
import dev.weir.engine.context.ThreadContext;
import dev.weir.rule.match.HttpPattern;
import dev.weir.rule.match.UrlPath;
import java.io.IOException;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * One exchange of the JDK's HTTP server. It ends once the handler has returned and a status has
 * been sent.
 */
final class JdkServerExchange extends HttpServerExchange {
  private final HttpExchange exchange;
  private final DetachedCallRegistry pendingExchanges;

  JdkServerExchange(
      ThreadContext threadContext, Object exchange, DetachedCallRegistry pendingExchanges) {
    super(threadContext);
    this.exchange = (HttpExchange) exchange;
    this.pendingExchanges = pendingExchanges;
  }

  @Override
  protected boolean tryDeferCompletion(CallPermits permits) {
    if (getStatus() >= 0) {
      return false;
    }
    pendingExchanges.put(exchange, permits.detach());
    if (getStatus() >= 0) {
      completeIfPending();
    }
    return true;
  }

  void completeIfPending() {
    DetachedCall pendingCall = pendingExchanges.remove(exchange);
    if (pendingCall != null && getStatus() < 0) {
      pendingCall.abandon();
    } else if (pendingCall != null) {
      pendingCall.end(this, null);
    }
  }

  @Override
  public String getMethod() {
    return exchange.getRequestMethod().toUpperCase(Locale.ROOT);
  }

  /**
   * This server selects a handler by prefix without resolving dot segments, so they cannot escape
   * the context path.
   */
  @Override
  protected String resolveRoutedPath() {
    String rawPath = Objects.toString(exchange.getRequestURI().getRawPath(), "/");
    String undottedPath = UrlPath.normalizeUnlessDotSegment(rawPath);
    if (undottedPath != null) {
      return undottedPath;
    }
    String path = UrlPath.normalize(rawPath);
    String contextPath = UrlPath.resolveSegments(exchange.getHttpContext().getPath());
    return contextPath.equals("/") || (path + "/").startsWith(contextPath + "/")
        ? path
        : contextPath;
  }

  @Override
  public String getHost() {
    String host = Objects.toString(getFirstHeader("host"), "");
    int colonIndex = host.indexOf(':', host.indexOf(']') + 1);
    return HttpPattern.normalizeHost(colonIndex < 0 ? host : host.substring(0, colonIndex));
  }

  @Override
  public List<String> getHeaderValues(String name) {
    List<String> values = exchange.getRequestHeaders().get(name);
    return values == null ? Collections.emptyList() : values;
  }

  @Override
  public @Nullable String getRawQuery() {
    return exchange.getRequestURI().getRawQuery();
  }

  @Override
  public String getPeerAddress() {
    return exchange.getRemoteAddress().getAddress().getHostAddress();
  }

  @Override
  public int getStatus() {
    return exchange.getResponseCode();
  }

  @Override
  public @Nullable String getResponseHeader(String name) {
    return exchange.getResponseHeaders().getFirst(name);
  }

  @Override
  protected void setHeader(String name, String value) {
    exchange.getResponseHeaders().set(name, value);
  }

  @Override
  protected void sendResponse(int status, byte[] body) throws IOException {
    try {
      boolean hasNoBody = getMethod().equals("HEAD") || body.length == 0;
      if (hasNoBody) {
        // Sending the headers ends such an exchange, and JDK 8 then drops the connection if the
        // request body is unread.
        exchange.getRequestBody().close();
      }
      exchange.sendResponseHeaders(status, hasNoBody ? -1 : body.length);
      if (!hasNoBody) {
        exchange.getResponseBody().write(body);
      }
    } finally {
      exchange.close();
    }
  }

  /** The server discards a broken connection only if the handler throws. */
  @Override
  protected Object getWriteFailureToken(IOException writeFailure) {
    return writeFailure;
  }
}
