package dev.weir.adapter.servlet.typed;

import dev.weir.adapter.spi.http.HttpServerExchange;
import dev.weir.engine.admission.CallPermits;
import dev.weir.engine.context.ThreadContext;
import dev.weir.rule.match.HttpPattern;
import dev.weir.rule.match.UrlPath;
import java.io.IOException;
import java.util.Collections;
import java.util.Enumeration;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import javax.servlet.http.HttpServletRequest;
import javax.servlet.http.HttpServletResponse;
import org.jspecify.annotations.Nullable;

/** One dispatch of a servlet request. */
final class ServletExchange extends HttpServerExchange {
  private final ServletFeatures features;
  private final HttpServletRequest request;
  private final HttpServletResponse response;

  ServletExchange(
      ThreadContext threadContext,
      ServletFeatures features,
      HttpServletRequest request,
      HttpServletResponse response) {
    super(threadContext);
    this.features = features;
    this.request = request;
    this.response = response;
  }

  @Override
  protected boolean tryDeferCompletion(CallPermits permits) {
    return features.tryDeferCompletion(request, this, permits);
  }

  @Override
  public String getMethod() {
    return request.getMethod().toUpperCase(Locale.ROOT);
  }

  @Override
  protected String resolveRoutedPath() {
    String rawPath = Objects.toString(request.getRequestURI(), "/");
    String path = UrlPath.normalizeUnlessDotSegment(rawPath);
    if (path != null) {
      return path;
    }
    // Undertow selects the servlet without resolving dot segments, so they cannot escape its path.
    return UrlPath.resolveSegments(
        UrlPath.normalize(request.getContextPath())
            + UrlPath.resolveSegments(Objects.toString(request.getServletPath(), ""))
            + UrlPath.resolveSegments(Objects.toString(request.getPathInfo(), "")));
  }

  @Override
  public String getHost() {
    return HttpPattern.normalizeHost(Objects.toString(request.getServerName(), ""));
  }

  @Override
  public List<String> getHeaderValues(String name) {
    Enumeration<String> values = request.getHeaders(name);
    return values == null ? Collections.emptyList() : Collections.list(values);
  }

  @Override
  public @Nullable String getRawQuery() {
    return request.getQueryString();
  }

  @Override
  public @Nullable String getPeerAddress() {
    return request.getRemoteAddr();
  }

  @Override
  public int getStatus() {
    return features.getStatus(response);
  }

  @Override
  public @Nullable String getResponseHeader(String name) {
    return features.getHeader(response, name);
  }

  @Override
  protected void setHeader(String name, String value) {
    response.setHeader(name, value);
  }

  @Override
  protected void sendResponse(int status, byte[] body) throws IOException {
    response.setStatus(status);
    response.setContentLength(body.length);
    response.getOutputStream().write(body);
  }
}
