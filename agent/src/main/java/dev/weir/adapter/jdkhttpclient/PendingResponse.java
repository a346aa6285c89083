package dev.weir.adapter.jdkhttpclient;

import static dev.weir.adapter.jdkhttpclient.HttpClientApi.invokeUnwrapped;
import static dev.weir.adapter.spi.ReflectionUtils.invokeMethod;
import static dev.weir.adapter.spi.ReflectionUtils.invokeNonNull;

import dev.weir.adapter.spi.ProxyHandler;
import dev.weir.engine.execution.Attempt;
import dev.weir.engine.http.ResponseRecorder;
import dev.weir.rule.StaticResponse;
import dev.weir.time.AgentScheduler;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.BiPredicate;
import org.jspecify.annotations.Nullable;

/**
 * One response that is yet to be delivered to the application's body handler. A handler may write a
 * file or feed a subscriber, so the body of a response that a retry or fallback may replace is
 * withheld, unread, until that is decided.
 */
final class PendingResponse {
  /** The JDK's subscribers whose only effect is to return the body as their result. */
  private static final List<String> SIDE_EFFECT_FREE_SUBSCRIBERS =
      Arrays.asList(
          "jdk.internal.net.http.ResponseSubscribers$ByteArraySubscriber",
          "jdk.internal.net.http.ResponseSubscribers$NullSubscriber",
          "jdk.internal.net.http.ResponseSubscribers$HttpResponseInputStream",
          "jdk.internal.net.http.ResponseSubscribers$PublishingBodySubscriber");

  private final Object applicationHandler;
  private final AgentScheduler scheduler;
  private final long readTimeoutNanos;

  private volatile @Nullable Object response;
  private volatile @Nullable BodySubscriberProxy subscriberProxy;
  private volatile @Nullable Object withheldResponseInfo;
  private volatile boolean reachedApplication;

  /** The publisher of a withheld body. The thread that takes it must subscribe to it. */
  private @Nullable Object withheldBody;

  private boolean discarded;

  PendingResponse(Object applicationHandler, AgentScheduler scheduler, long readTimeoutNanos) {
    this.applicationHandler = applicationHandler;
    this.scheduler = scheduler;
    this.readTimeoutNanos = readTimeoutNanos;
  }

  /** Initializes this instance with {@code staticResponse} instead of a response from a server. */
  PendingResponse initializeFromFallback(
      StaticResponse staticResponse, JdkHttpRequestView request) {
    BiPredicate<String, String> acceptAll = (name, value) -> true;
    Map<String, List<String>> headersByName =
        staticResponse.withHeader("Content-Length", Integer.toString(staticResponse.body.length))
            .headers;
    Object headers = invokeNonNull(HttpClientApi.CREATE_HEADERS, null, headersByName, acceptAll);
    ProxyHandler responseHandler =
        (method, arguments) -> {
          switch (method.getName()) {
            case "statusCode":
              return staticResponse.status;
            case "headers":
              return headers;
            case "version":
              return invokeNonNull(HttpClientApi.PARSE_VERSION, null, "HTTP_1_1");
            case "request":
              return request.request;
            case "uri":
              return request.uri;
            default:
              return Optional.empty();
          }
        };
    withheldResponseInfo = ProxyHandler.createProxy(HttpClientApi.RESPONSE_INFO, responseHandler);
    response = ProxyHandler.createProxy(HttpClientApi.RESPONSE, responseHandler);
    byte[] body = request.getMethod().equals("HEAD") ? new byte[0] : staticResponse.body;
    withholdBody(invokeNonNull(HttpClientApi.OF_BYTE_ARRAY, null, (Object) body));
    return this;
  }

  /**
   * Creates the body handler to pass to the client. {@code shouldWithhold} receives the status and
   * the headers.
   */
  Object createBodyHandler(
      Attempt attempt,
      @Nullable ResponseRecorder recorder,
      BiPredicate<Integer, Map<String, List<String>>> shouldWithhold) {
    return ProxyHandler.createProxy(
        HttpClientApi.BODY_HANDLER,
        (applyMethod, arguments) -> {
          Object responseInfo = Objects.requireNonNull(arguments[0]);
          int status = (Integer) invokeNonNull(HttpClientApi.GET_INFO_STATUS, responseInfo);
          Map<String, List<String>> headers =
              HttpClientApi.getHeaderMap(HttpClientApi.GET_INFO_HEADERS, responseInfo);
          boolean isRecording = recorder != null && recorder.begin(status, headers);
          if (shouldWithhold.test(status, headers)) {
            return createWithholdingSubscriber(responseInfo);
          }
          Object subscriber = createApplicationSubscriber(responseInfo);
          // Set the flag before checking the attempt: an execution that has seen the abort may
          // already have continued.
          reachedApplication =
              !SIDE_EFFECT_FREE_SUBSCRIBERS.contains(subscriber.getClass().getName());
          return attempt.isStopped()
              ? createCancellingSubscriber()
              : createSubscriberProxy(subscriber, isRecording ? recorder : null).asSubscriber();
        });
  }

  private Object createApplicationSubscriber(Object responseInfo) throws Throwable {
    return Objects.requireNonNull(
        invokeUnwrapped(HttpClientApi.APPLY, applicationHandler, responseInfo));
  }

  private Object createWithholdingSubscriber(Object responseInfo) {
    withheldResponseInfo = responseInfo;
    Object publishingSubscriber = invokeNonNull(HttpClientApi.OF_PUBLISHER, null);
    ((CompletionStage<?>) invokeNonNull(HttpClientApi.GET_BODY, publishingSubscriber))
        .thenAccept(this::withholdBody);
    return publishingSubscriber;
  }

  private void withholdBody(Object publisher) {
    synchronized (this) {
      withheldBody = publisher;
      if (!discarded) {
        return;
      }
    }
    discard();
  }

  private synchronized @Nullable Object takeWithheldBody() {
    Object publisher = withheldBody;
    withheldBody = null;
    return publisher;
  }

  private BodySubscriberProxy createSubscriberProxy(
      Object subscriber, @Nullable ResponseRecorder recorder) {
    BodySubscriberProxy proxy =
        new BodySubscriberProxy(subscriber, scheduler, readTimeoutNanos, recorder);
    synchronized (this) {
      subscriberProxy = proxy;
      if (!discarded) {
        return proxy;
      }
    }
    proxy.discard();
    return proxy;
  }

  /** Creates a subscriber that closes the exchange. */
  private Object createCancellingSubscriber() {
    BodySubscriberProxy cancellingProxy =
        new BodySubscriberProxy(invokeNonNull(HttpClientApi.DISCARDING, null), scheduler, 0, null);
    cancellingProxy.discard();
    return cancellingProxy.asSubscriber();
  }

  PendingResponse setResponse(Object receivedResponse) {
    response = receivedResponse;
    return this;
  }

  Object getResponse() {
    return Objects.requireNonNull(response);
  }

  /** Returns whether the body has been kept from the application's handler. */
  boolean isWithheld() {
    return withheldResponseInfo != null;
  }

  boolean hasReachedApplication() {
    return reachedApplication;
  }

  /**
   * Returns the response for the application, which completes once its handler has received the
   * body.
   */
  CompletableFuture<Object> deliverBody() {
    Object responseInfo = withheldResponseInfo;
    if (responseInfo == null) {
      return CompletableFuture.completedFuture(getResponse());
    }
    try {
      Object subscriber = createApplicationSubscriber(responseInfo);
      invokeUnwrapped(
          HttpClientApi.SUBSCRIBE,
          Objects.requireNonNull(takeWithheldBody()),
          createSubscriberProxy(subscriber, null).asSubscriber());
      return ((CompletionStage<?>)
              Objects.requireNonNull(invokeUnwrapped(HttpClientApi.GET_BODY, subscriber)))
          .thenApply(this::withBody)
          .toCompletableFuture();
    } catch (Throwable e) {
      // The application's body handler threw.
      discard();
      CompletableFuture<Object> failedFuture = new CompletableFuture<>();
      failedFuture.completeExceptionally(e);
      return failedFuture;
    }
  }

  private Object withBody(@Nullable Object body) {
    return ProxyHandler.createProxy(
        HttpClientApi.RESPONSE,
        (method, arguments) ->
            method.getName().equals("body")
                ? body
                : invokeUnwrapped(method, getResponse(), arguments));
  }

  /**
   * Closes the resources of a response that the application will not receive, now or when they
   * arrive.
   */
  void discard() {
    synchronized (this) {
      discarded = true;
    }
    Object publisher = takeWithheldBody();
    if (publisher != null) {
      invokeMethod(HttpClientApi.SUBSCRIBE, publisher, createCancellingSubscriber());
    }
    BodySubscriberProxy activeProxy = subscriberProxy;
    if (activeProxy != null) {
      activeProxy.discard();
    }
  }
}
