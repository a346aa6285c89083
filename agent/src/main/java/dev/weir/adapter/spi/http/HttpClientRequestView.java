package dev.weir.adapter.spi.http;

import dev.weir.engine.admission.Rejection;
import dev.weir.engine.http.HttpRequestView;
import dev.weir.engine.http.HttpResponseView;
import dev.weir.engine.plan.RejectionExceptions;
import dev.weir.rule.match.HttpPattern;
import dev.weir.rule.match.UrlPath;
import java.net.ConnectException;
import java.util.Locale;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** An outbound request, described by the URL components that every HTTP client exposes. */
public abstract class HttpClientRequestView extends HttpRequestView {
  private final String method;
  private final String scheme;
  private final String host;
  private final int port;
  private final String rawPath;
  private final @Nullable String rawQuery;
  private @Nullable String path;

  /** A negative {@code port} selects the default port of {@code scheme}. */
  protected HttpClientRequestView(
      String method,
      String scheme,
      @Nullable String host,
      int port,
      @Nullable String rawPath,
      @Nullable String rawQuery) {
    this.method = method.toUpperCase(Locale.ROOT);
    this.scheme = scheme.toLowerCase(Locale.ROOT);
    this.host = host == null ? "" : HttpPattern.normalizeHost(host);
    this.port = port >= 0 ? port : this.scheme.equals("https") ? 443 : 80;
    this.rawPath = rawPath == null ? "/" : rawPath;
    this.rawQuery = rawQuery;
  }

  /** Applications already handle {@code ConnectException}, and it implies that nothing was sent. */
  public static ConnectException createRejectionException(Rejection rejection) {
    return RejectionExceptions.register(new ConnectException(rejection.getMessage()));
  }

  @Override
  public final String getMethod() {
    return method;
  }

  @Override
  public final String getScheme() {
    return scheme;
  }

  @Override
  public final String getHost() {
    return host;
  }

  @Override
  public final int getPort() {
    return port;
  }

  @Override
  public final String getPath() {
    if (path == null) {
      path = UrlPath.normalize(rawPath);
    }
    return path;
  }

  @Override
  public final @Nullable String getRawQuery() {
    return rawQuery;
  }

  /** Returns a view of a response to this request with {@code status} and {@code headers}. */
  protected final HttpResponseView createResponseView(
      int status, Function<String, @Nullable String> headers) {
    return new HttpResponseView() {
      @Override
      public int getStatus() {
        return status;
      }

      @Override
      public @Nullable String getResponseHeader(String name) {
        return headers.apply(name);
      }

      @Override
      public boolean isSoapResponse() {
        return isSoap();
      }
    };
  }
}
