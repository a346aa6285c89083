package dev.weir.adapter.apache;

import dev.weir.engine.http.HttpResponseView;
import java.net.URI;
import org.jspecify.annotations.Nullable;

/** A request of version 4 or 5, whose blocking and asynchronous clients share HttpCore's types. */
public abstract class HttpCoreRequestView extends ApacheRequestView {
  protected HttpCoreRequestView(
      String method,
      String scheme,
      @Nullable String host,
      int port,
      String uri,
      ApacheHeaders<?> headers) {
    super(method, scheme, host, port, uri, headers);
  }

  /** Returns the {@code HttpHost} that sends this request to {@code origin}. */
  public abstract Object createHost(URI origin);

  /** Returns a view of {@code response}, an {@code HttpResponse} to this request. */
  protected abstract HttpResponseView toResponseView(Object response);

  /** Returns the attribute {@code name} of {@code context}, an {@code HttpContext}. */
  protected abstract @Nullable Object getContextAttribute(Object context, String name);

  /** Returns the {@code HttpParams} value {@code name}, as used before 4.3, or null. */
  protected @Nullable Object findLegacyParameter(Object client, String name) {
    return null;
  }
}
