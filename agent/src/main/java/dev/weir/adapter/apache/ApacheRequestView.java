package dev.weir.adapter.apache;

import dev.weir.adapter.spi.http.HttpClientRequestView;
import dev.weir.engine.http.HttpResponseView;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A request of any version. It is sent to the given endpoint, regardless of the host in its URI.
 */
public abstract class ApacheRequestView extends HttpClientRequestView {
  public final ApacheHeaders<?> headers;

  /** The URI as the application supplied it, absolute or relative. */
  protected final String uri;

  protected final String pathAndQuery;

  protected ApacheRequestView(
      String method,
      String scheme,
      @Nullable String host,
      int port,
      String uri,
      ApacheHeaders<?> headers) {
    this(method, scheme, host, port, uri, extractPathAndQuery(uri), headers);
  }

  private ApacheRequestView(
      String method,
      String scheme,
      @Nullable String host,
      int port,
      String uri,
      String target,
      ApacheHeaders<?> headers) {
    super(
        method,
        scheme,
        host,
        port,
        substringBefore('?', target),
        target.indexOf('?') < 0 ? null : target.substring(target.indexOf('?') + 1));
    this.uri = uri;
    this.pathAndQuery = target;
    this.headers = headers;
  }

  /** Returns the library's request object. */
  public abstract Object getMessage();

  /** Returns the object that describes the body, or null if there is no body. */
  public abstract @Nullable Object getEntity();

  protected abstract @Nullable String getEntityContentType();

  private static String substringBefore(char delimiter, String text) {
    int index = text.indexOf(delimiter);
    return index < 0 ? text : text.substring(0, index);
  }

  private static String extractPathAndQuery(String uri) {
    String withoutFragment = substringBefore('#', uri);
    if (withoutFragment.startsWith("/")) {
      return withoutFragment;
    }
    int queryIndex = withoutFragment.indexOf('?');
    int pathEnd = queryIndex < 0 ? withoutFragment.length() : queryIndex;
    int authorityIndex = withoutFragment.indexOf("://");
    if (authorityIndex < 0 || authorityIndex > pathEnd) {
      return "/" + withoutFragment;
    }
    int pathIndex = withoutFragment.indexOf('/', authorityIndex + "://".length());
    return pathIndex < 0 || pathIndex > pathEnd
        ? "/" + withoutFragment.substring(pathEnd)
        : withoutFragment.substring(pathIndex);
  }

  public final HttpResponseView wrapResponse(int status, ApacheHeaders<?> responseHeaders) {
    return createResponseView(status, responseHeaders::getFirstValue);
  }

  final String toUrlString() {
    return getScheme() + "://" + getHost() + ":" + getPort() + " " + uri;
  }

  /** The client takes the content type from the entity, unless the request has one. */
  @Override
  public final List<String> getHeaderValues(String name) {
    List<String> values = headers.getValues(name);
    String contentType =
        values.isEmpty() && name.equals("content-type") ? getEntityContentType() : null;
    return contentType == null ? values : Collections.singletonList(contentType);
  }
}
