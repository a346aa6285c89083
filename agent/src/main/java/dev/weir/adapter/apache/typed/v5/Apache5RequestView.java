package dev.weir.adapter.apache.typed.v5;

import dev.weir.adapter.apache.HttpCoreRequestView;
import dev.weir.engine.http.HttpResponseView;
import java.net.URI;
import java.util.Objects;
import java.util.function.Supplier;
import org.apache.hc.core5.http.EntityDetails;
import org.apache.hc.core5.http.HttpHost;
import org.apache.hc.core5.http.HttpRequest;
import org.apache.hc.core5.http.HttpResponse;
import org.apache.hc.core5.http.protocol.HttpContext;
import org.apache.hc.core5.net.NamedEndpoint;
import org.apache.hc.core5.net.URIAuthority;
import org.jspecify.annotations.Nullable;

/** A request of version 5. */
final class Apache5RequestView extends HttpCoreRequestView {
  private final HttpRequest request;
  private final Supplier<@Nullable EntityDetails> entitySupplier;

  private Apache5RequestView(
      @Nullable String scheme,
      NamedEndpoint endpoint,
      HttpRequest request,
      Supplier<@Nullable EntityDetails> entitySupplier) {
    super(
        request.getMethod(),
        Objects.toString(scheme, "http"),
        endpoint.getHostName(),
        endpoint.getPort(),
        Objects.toString(request.getPath(), "/"),
        new Apache5Headers(request));
    this.request = request;
    this.entitySupplier = entitySupplier;
  }

  /** Returns null if neither {@code target} nor {@code request} names a host. */
  static @Nullable Apache5RequestView of(
      @Nullable HttpHost target,
      HttpRequest request,
      Supplier<@Nullable EntityDetails> entitySupplier) {
    if (target != null) {
      return new Apache5RequestView(target.getSchemeName(), target, request, entitySupplier);
    }
    URIAuthority authority = request.getAuthority();
    return authority == null
        ? null
        : new Apache5RequestView(request.getScheme(), authority, request, entitySupplier);
  }

  /**
   * Copies all but the method and the entity, with {@code origin} as the host unless it is null.
   */
  void copyHeadTo(HttpRequest copy, @Nullable URI origin) {
    copy.setPath(uri);
    copy.setVersion(request.getVersion());
    copy.setScheme(origin == null ? request.getScheme() : origin.getScheme());
    copy.setAuthority(
        origin == null
            ? request.getAuthority()
            : new URIAuthority(origin.getHost(), origin.getPort()));
    copy.setHeaders(request.getHeaders());
  }

  @Override
  public HttpRequest getMessage() {
    return request;
  }

  @Override
  public @Nullable EntityDetails getEntity() {
    return entitySupplier.get();
  }

  @Override
  protected @Nullable String getEntityContentType() {
    EntityDetails entity = getEntity();
    return entity == null ? null : entity.getContentType();
  }

  @Override
  public HttpHost createHost(URI origin) {
    return new HttpHost(origin.getScheme(), origin.getHost(), origin.getPort());
  }

  @Override
  protected HttpResponseView toResponseView(Object response) {
    HttpResponse head = (HttpResponse) response;
    return wrapResponse(head.getCode(), new Apache5Headers(head));
  }

  @Override
  protected @Nullable Object getContextAttribute(Object context, String name) {
    return ((HttpContext) context).getAttribute(name);
  }
}
