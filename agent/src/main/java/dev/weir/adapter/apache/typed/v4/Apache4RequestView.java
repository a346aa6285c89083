package dev.weir.adapter.apache.typed.v4;

import static dev.weir.adapter.apache.ApacheReflection.invokeGetter;
import static dev.weir.adapter.apache.ApacheReflection.isInstanceOf;
import static java.util.Objects.requireNonNull;

import dev.weir.adapter.apache.HttpCoreRequestView;
import dev.weir.engine.http.HttpResponseView;
import java.net.URI;
import java.util.Objects;
import java.util.function.Supplier;
import org.apache.http.Header;
import org.apache.http.HttpEntity;
import org.apache.http.HttpEntityEnclosingRequest;
import org.apache.http.HttpHost;
import org.apache.http.HttpRequest;
import org.apache.http.HttpResponse;
import org.apache.http.RequestLine;
import org.apache.http.message.BasicHttpRequest;
import org.apache.http.message.BasicRequestLine;
import org.apache.http.params.HttpParams;
import org.apache.http.protocol.HttpContext;
import org.jspecify.annotations.Nullable;

/** A request of version 4. */
final class Apache4RequestView extends HttpCoreRequestView {
  private final HttpRequest request;
  private final Supplier<@Nullable HttpEntity> entitySupplier;

  Apache4RequestView(
      HttpHost target, HttpRequest request, Supplier<@Nullable HttpEntity> entitySupplier) {
    this(target, request, request.getRequestLine(), entitySupplier);
  }

  private Apache4RequestView(
      HttpHost target,
      HttpRequest request,
      RequestLine requestLine,
      Supplier<@Nullable HttpEntity> entitySupplier) {
    super(
        requestLine.getMethod(),
        Objects.toString(target.getSchemeName(), "http"),
        target.getHostName(),
        target.getPort(),
        Objects.toString(requestLine.getUri(), "/"),
        new Apache4Headers(request));
    this.request = request;
    this.entitySupplier = entitySupplier;
  }

  static @Nullable HttpEntity findEntity(@Nullable HttpRequest request) {
    return request instanceof HttpEntityEnclosingRequest
        ? ((HttpEntityEnclosingRequest) request).getEntity()
        : null;
  }

  /** The client's types are accessed by name, because the asynchronous client may lack them. */
  @SuppressWarnings("deprecation")
  static @Nullable Object findParameter(Object client, HttpRequest request, String name) {
    HttpParams requestParams = request.getParams();
    Object value = requestParams == null ? null : requestParams.getParameter(name);
    return value == null && isInstanceOf(client, "AbstractHttpClient")
        ? ((HttpParams) requireNonNull(invokeGetter(client, "getParams"))).getParameter(name)
        : value;
  }

  /** Returns a basic request with the same content, for {@code origin} unless that is null. */
  @SuppressWarnings("deprecation")
  HttpRequest copyMessage(@Nullable URI origin) {
    RequestLine original = request.getRequestLine();
    RequestLine requestLine =
        new BasicRequestLine(
            original.getMethod(),
            origin == null ? uri : pathAndQuery,
            original.getProtocolVersion());
    HttpRequest copy =
        request instanceof HttpEntityEnclosingRequest
            ? new EntityRequest(requestLine, findEntity(request))
            : new BasicHttpRequest(requestLine);
    copy.setParams(request.getParams());
    copy.setHeaders(request.getAllHeaders());
    return copy;
  }

  @Override
  public HttpRequest getMessage() {
    return request;
  }

  @Override
  public @Nullable HttpEntity getEntity() {
    return entitySupplier.get();
  }

  @Override
  protected @Nullable String getEntityContentType() {
    HttpEntity entity = getEntity();
    Header contentType = entity == null ? null : entity.getContentType();
    return contentType == null ? null : Objects.toString(contentType.getValue(), "");
  }

  @Override
  public HttpHost createHost(URI origin) {
    return new HttpHost(origin.getHost(), origin.getPort(), origin.getScheme());
  }

  @Override
  protected HttpResponseView toResponseView(Object response) {
    HttpResponse head = (HttpResponse) response;
    return wrapResponse(head.getStatusLine().getStatusCode(), new Apache4Headers(head));
  }

  @Override
  protected @Nullable Object getContextAttribute(Object context, String name) {
    return ((HttpContext) context).getAttribute(name);
  }

  @Override
  protected @Nullable Object findLegacyParameter(Object client, String name) {
    return findParameter(client, request, name);
  }

  /** A minimized JAR may lack {@code BasicHttpEntityEnclosingRequest}. */
  private static final class EntityRequest extends BasicHttpRequest
      implements HttpEntityEnclosingRequest {
    private volatile @Nullable HttpEntity entity;

    EntityRequest(RequestLine requestLine, @Nullable HttpEntity entity) {
      super(requestLine);
      this.entity = entity;
    }

    @Override
    public @Nullable HttpEntity getEntity() {
      return entity;
    }

    @Override
    public void setEntity(@Nullable HttpEntity newEntity) {
      entity = newEntity;
    }

    @Override
    public boolean expectContinue() {
      return new Apache4Headers(this)
          .getValues("Expect").stream().anyMatch("100-continue"::equalsIgnoreCase);
    }
  }
}
