package dev.weir.adapter.jdkhttpclient;

import static dev.weir.adapter.jdkhttpclient.HttpClientApi.getOptionalValue;
import static dev.weir.adapter.spi.ReflectionUtils.invokeNonNull;

import dev.weir.adapter.spi.ReflectionUtils;
import dev.weir.adapter.spi.http.JdkCacheKeyAttributes;
import dev.weir.adapter.spi.http.UnusableResponses;
import dev.weir.engine.context.TimeoutInterruptScope;
import dev.weir.engine.execution.Attempt;
import dev.weir.engine.execution.InvocationRecord;
import dev.weir.engine.http.AbortCapability;
import dev.weir.engine.http.CacheKeyCapability;
import dev.weir.engine.http.HttpOperation;
import dev.weir.engine.http.HttpResponseView;
import dev.weir.engine.http.ReplayCapability;
import dev.weir.engine.http.ResponseRecorder;
import dev.weir.event.OneTimeWarnings;
import dev.weir.rule.StaticResponse;
import dev.weir.time.AgentScheduler;
import dev.weir.weave.ProceedingJoinPoint;
import java.net.ConnectException;
import java.net.CookieHandler;
import java.net.URI;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiPredicate;
import org.jspecify.annotations.Nullable;

/**
 * One {@code send} or {@code sendAsync} call. The value of an attempt is a {@link PendingResponse}.
 */
final class JdkHttpClientOperation extends HttpOperation
    implements AbortCapability, ReplayCapability, CacheKeyCapability {
  /** The JDK's body publishers that publish the same bytes each time. */
  private static final List<String> REPLAYABLE_PUBLISHERS =
      Arrays.asList(
          "jdk.internal.net.http.RequestPublishers$ByteArrayPublisher",
          "jdk.internal.net.http.RequestPublishers$StringPublisher",
          "jdk.internal.net.http.RequestPublishers$EmptyPublisher",
          "jdk.internal.net.http.RequestPublishers$FilePublisher");

  /**
   * Cancellation closes an exchange since Java 16, which also added this {@code newBuilder}
   * overload.
   */
  private static final boolean CAN_ABORT =
      ReflectionUtils.findMethod(
              HttpClientApi.REQUEST, "newBuilder", HttpClientApi.REQUEST, BiPredicate.class)
          != null;

  /**
   * Before Java 16, only the client's timeout closes an exchange, so it is set to Weir's timeout
   * plus this margin.
   */
  private static final Duration CLIENT_TIMEOUT_MARGIN = Duration.ofMillis(100);

  private final JdkHttpRequestView request;
  private final ProceedingJoinPoint.OriginalMethodInvoker originalMethod;
  private final Object client;
  private final @Nullable Object[] arguments;
  private final AgentScheduler scheduler;
  private final DisableRetryAdvice disableRetryAdvice;
  private final boolean async;

  private volatile @Nullable PendingResponse latestResponse;
  private @Nullable RequestSentTracker sentTracker;

  JdkHttpClientOperation(
      JdkHttpRequestView request,
      ProceedingJoinPoint.OriginalMethodInvoker originalMethod,
      Object client,
      @Nullable Object[] arguments,
      AgentScheduler scheduler,
      DisableRetryAdvice disableRetryAdvice,
      boolean async) {
    super(request);
    this.request = request;
    this.originalMethod = originalMethod;
    this.client = client;
    this.arguments = arguments;
    this.scheduler = scheduler;
    this.disableRetryAdvice = disableRetryAdvice;
    this.async = async;
  }

  @Override
  protected InvocationRecord getInvocationRecord() {
    return originalMethod;
  }

  @Override
  protected Object send(Attempt attempt, @Nullable URI origin, @Nullable ResponseRecorder recorder)
      throws Throwable {
    boolean isRetry = latestResponse != null && origin == null;
    PendingResponse pendingResponse = createPendingResponse(attempt.readTimeoutNanos);
    @Nullable Object[] attemptArguments = arguments.clone();
    attemptArguments[0] = getRequestForAttempt(attempt, origin);
    if (attempt.readTimeoutNanos > 0 || hasRetryOrFallback()) {
      Object handler =
          pendingResponse.createBodyHandler(
              attempt,
              recorder,
              (status, headers) -> mayBeSuperseded(request.wrapResponse(status, headers)));
      attemptArguments[1] = handler;
      if (isRetry) {
        disableRetryAdvice.disableRetry(handler);
      }
    }
    return async
        ? sendAsync(attempt, attemptArguments, pendingResponse, recorder)
        : sendBlocking(attempt, attemptArguments, pendingResponse, recorder);
  }

  private PendingResponse createPendingResponse(long readTimeoutNanos) {
    PendingResponse pendingResponse =
        new PendingResponse(Objects.requireNonNull(arguments[1]), scheduler, readTimeoutNanos);
    latestResponse = pendingResponse;
    return pendingResponse;
  }

  private Object getRequestForAttempt(Attempt attempt, @Nullable URI origin) {
    // An asynchronous call may outlive an enclosing method's timeout.
    long timeoutNanos = async ? attempt.ownTimeoutNanos : attempt.timeoutNanos;
    Duration clientTimeout =
        timeoutNanos > 0 && !CAN_ABORT
            ? Duration.ofNanos(timeoutNanos).plus(CLIENT_TIMEOUT_MARGIN)
            : null;
    boolean needsCopy = origin != null || attempt.deadlineHeader != null || clientTimeout != null;
    Object body = needsSendStatus() || needsCopy ? request.getBodyPublisher() : null;
    if (body != null && needsSendStatus()) {
      sentTracker = new RequestSentTracker();
      body = sentTracker.wrapBodyPublisher(body);
    } else if (!needsCopy) {
      return request.request;
    }
    URI uri = request.uri;
    return request.copyRequest(
        origin == null
            ? uri
            : URI.create(buildBackupUrl(origin, uri.getRawPath(), uri.getRawQuery())),
        body,
        attempt,
        clientTimeout);
  }

  /** The client cancels the exchange of a thread that is interrupted. */
  private PendingResponse sendBlocking(
      Attempt attempt,
      @Nullable Object[] attemptArguments,
      PendingResponse pendingResponse,
      @Nullable ResponseRecorder recorder)
      throws Throwable {
    try (TimeoutInterruptScope interruptScope = TimeoutInterruptScope.open(attempt)) {
      Object response = Objects.requireNonNull(originalMethod.call(client, attemptArguments));
      if (pendingResponse.isWithheld()) {
        UnusableResponses.replaceWithFailure(originalMethod);
      }
      return onResponse(pendingResponse, response, recorder);
    } catch (Throwable e) {
      pendingResponse.discard();
      throw e;
    }
  }

  @SuppressWarnings("FutureReturnValueIgnored")
  private CompletableFuture<PendingResponse> sendAsync(
      Attempt attempt,
      @Nullable Object[] attemptArguments,
      PendingResponse pendingResponse,
      @Nullable ResponseRecorder recorder)
      throws Throwable {
    CompletableFuture<?> exchange =
        (CompletableFuture<?>)
            Objects.requireNonNull(originalMethod.call(client, attemptArguments));
    Runnable abortAction =
        () -> {
          exchange.cancel(true);
          pendingResponse.discard();
        };
    attempt.setAbortAction(abortAction);
    CompletableFuture<PendingResponse> stage =
        exchange.thenApply(response -> onResponse(pendingResponse, response, recorder));
    // The application can also fail this stage, for example with orTimeout. The response is then
    // unused.
    stage.whenComplete((value, thrown) -> {
      if (thrown != null) {
        abortAction.run();
      }
    });
    return stage;
  }

  private PendingResponse onResponse(
      PendingResponse pendingResponse, Object response, @Nullable ResponseRecorder recorder) {
    // The cookies that were sent to a redirect's target are not in the cache key.
    if (recorder != null
        && getOptionalValue(HttpClientApi.GET_PREVIOUS_RESPONSE, response) != null
        && getOptionalValue(HttpClientApi.GET_COOKIE_HANDLER, client) != null) {
      recorder.invalidateEntry();
    }
    return pendingResponse.setResponse(response);
  }

  /** Called when the application no longer waits for the response. */
  void discardLatestResponse() {
    PendingResponse pendingResponse = latestResponse;
    if (pendingResponse != null) {
      pendingResponse.discard();
    }
  }

  @Override
  public boolean hasRequestBody() {
    Object body = request.getBodyPublisher();
    return body != null && (Long) invokeNonNull(HttpClientApi.GET_CONTENT_LENGTH, body) != 0;
  }

  @Override
  public boolean isReplayable() {
    Object body = request.getBodyPublisher();
    return body == null || REPLAYABLE_PUBLISHERS.contains(body.getClass().getName());
  }

  @Override
  protected boolean wasNeverSent(Throwable thrown) {
    return sentTracker != null ? sentTracker.tryPreventSend() : isFirstConnectFailure(thrown);
  }

  /**
   * A request with no body publisher, as from {@code DELETE()}, cannot be tracked. A connect
   * failure proves that it was not sent only if the client makes no second request by itself.
   */
  private boolean isFirstConnectFailure(Throwable thrown) {
    return thrown instanceof ConnectException
        && request.getMethod().equals("DELETE")
        && invokeNonNull(HttpClientApi.GET_REDIRECT_POLICY, client).toString().equals("NEVER")
        && getOptionalValue(HttpClientApi.GET_AUTHENTICATOR, client) == null
        && System.getProperty("jdk.httpclient.enableAllMethodRetry") == null;
  }

  @Override
  protected boolean hasReachedApplication() {
    PendingResponse pendingResponse = latestResponse;
    return pendingResponse != null && pendingResponse.hasReachedApplication();
  }

  @Override
  public Object createResponse(StaticResponse response) {
    return createPendingResponse(0).initializeFromFallback(response, request);
  }

  @Override
  public @Nullable Map<String, List<String>> getIdentityHeaders() {
    if (getOptionalValue(HttpClientApi.GET_AUTHENTICATOR, client) != null) {
      OneTimeWarnings.warnOnce(
          "last-good keeps nothing for a java.net.http client with an Authenticator:"
              + " the credentials that it sends cannot be determined");
      return null;
    }
    return JdkCacheKeyAttributes.createAttributes(
        request.uri,
        request.getRequestHeaderMap(),
        (CookieHandler) getOptionalValue(HttpClientApi.GET_COOKIE_HANDLER, client),
        invokeNonNull(HttpClientApi.GET_SSL_CONTEXT, client));
  }

  @Override
  public String getUrl() {
    return request.uri.toString();
  }

  @Override
  protected HttpResponseView toResponseView(Object value) {
    Object response = ((PendingResponse) value).getResponse();
    return request.wrapResponse(
        (Integer) invokeNonNull(HttpClientApi.GET_STATUS, response),
        HttpClientApi.getHeaderMap(HttpClientApi.GET_RESPONSE_HEADERS, response));
  }

  @Override
  protected void discard(Object value) {
    if (!async) {
      UnusableResponses.replaceWithFailure(originalMethod);
    }
    ((PendingResponse) value).discard();
  }

  @Override
  protected Throwable createTimeoutException(String message, @Nullable Throwable thrown) {
    return HttpClientApi.createTimeoutException(message);
  }

  @Override
  protected CompletableFuture<@Nullable Object> createFuture() {
    return new CancelPropagatingFuture<>(null);
  }
}
