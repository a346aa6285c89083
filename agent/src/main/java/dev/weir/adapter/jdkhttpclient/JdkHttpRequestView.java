package dev.weir.adapter.jdkhttpclient;

import static dev.weir.adapter.jdkhttpclient.HttpClientApi.getOptionalValue;
import static dev.weir.adapter.spi.ReflectionUtils.invokeMethod;
import static dev.weir.adapter.spi.ReflectionUtils.invokeNonNull;

import dev.weir.adapter.spi.ReflectionUtils;
import dev.weir.adapter.spi.http.HttpClientRequestView;
import dev.weir.engine.execution.Attempt;
import dev.weir.engine.http.HttpResponseView;
import java.lang.reflect.Method;
import java.net.URI;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** An {@code HttpRequest}. */
final class JdkHttpRequestView extends HttpClientRequestView {
  final Object request;
  final URI uri;

  JdkHttpRequestView(Object request) {
    this(request, (URI) invokeNonNull(HttpClientApi.GET_URI, request));
  }

  private JdkHttpRequestView(Object request, URI uri) {
    super(
        (String) invokeNonNull(HttpClientApi.GET_METHOD, request),
        uri.getScheme(),
        uri.getHost(),
        uri.getPort(),
        uri.getRawPath(),
        uri.getRawQuery());
    this.request = request;
    this.uri = uri;
  }

  Map<String, List<String>> getRequestHeaderMap() {
    return HttpClientApi.getHeaderMap(HttpClientApi.GET_REQUEST_HEADERS, request);
  }

  @Override
  public List<String> getHeaderValues(String name) {
    return getRequestHeaderMap().getOrDefault(name, Collections.emptyList());
  }

  @Nullable Object getBodyPublisher() {
    return getOptionalValue(HttpClientApi.GET_BODY_PUBLISHER, request);
  }

  /**
   * Returns a copy of the request with the URI {@code target}, {@code body}, the deadline header of
   * {@code attempt}, and a timeout of at most {@code maxTimeout}.
   */
  Object copyRequest(
      URI target, @Nullable Object body, Attempt attempt, @Nullable Duration maxTimeout) {
    Object builder = invokeNonNull(HttpClientApi.NEW_BUILDER, null, target);
    getRequestHeaderMap()
        .forEach((name, values) ->
            values.forEach(value -> invokeMethod(HttpClientApi.ADD_HEADER, builder, name, value)));
    if (attempt.deadlineHeader != null) {
      invokeMethod(
          HttpClientApi.SET_HEADER,
          builder,
          attempt.deadlineHeader,
          attempt.formatDeadlineMillis());
    }
    Duration originalTimeout = (Duration) getOptionalValue(HttpClientApi.GET_TIMEOUT, request);
    boolean keepsOriginalTimeout =
        maxTimeout == null
            || (originalTimeout != null && originalTimeout.compareTo(maxTimeout) < 0);
    setIfPresent(
        keepsOriginalTimeout ? originalTimeout : maxTimeout, HttpClientApi.SET_TIMEOUT, builder);
    setIfPresent(
        getOptionalValue(HttpClientApi.GET_VERSION, request), HttpClientApi.SET_VERSION, builder);
    setIfPresent(
        invokeNonNull(HttpClientApi.GET_EXPECT_CONTINUE, request),
        HttpClientApi.SET_EXPECT_CONTINUE,
        builder);
    String name = (String) invokeNonNull(HttpClientApi.GET_METHOD, request);
    // Only GET(), DELETE() and HEAD() create a request with no body, as opposed to an empty body.
    Method noBodyMethod =
        body == null ? ReflectionUtils.findMethod(HttpClientApi.BUILDER, name) : null;
    if (noBodyMethod != null) {
      invokeMethod(noBodyMethod, builder);
    } else {
      invokeMethod(
          HttpClientApi.SET_METHOD,
          builder,
          name,
          body == null ? invokeNonNull(HttpClientApi.NO_BODY, null) : body);
    }
    return invokeNonNull(HttpClientApi.BUILD, builder);
  }

  private static void setIfPresent(@Nullable Object value, Method setter, Object builder) {
    if (value != null) {
      invokeMethod(setter, builder, value);
    }
  }

  HttpResponseView wrapResponse(int status, Map<String, List<String>> headers) {
    return createResponseView(status, HttpResponseView.of(status, headers)::getResponseHeader);
  }
}
