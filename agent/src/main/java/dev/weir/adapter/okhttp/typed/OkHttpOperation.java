package dev.weir.adapter.okhttp.typed;

import dev.weir.adapter.okhttp.OkHttpAttemptState;
import dev.weir.adapter.spi.http.UnusableResponses;
import dev.weir.engine.execution.Attempt;
import dev.weir.engine.execution.InvocationRecord;
import dev.weir.engine.http.AbortCapability;
import dev.weir.engine.http.CacheKeyCapability;
import dev.weir.engine.http.HttpOperation;
import dev.weir.engine.http.HttpResponseView;
import dev.weir.engine.http.ReplayCapability;
import dev.weir.engine.http.ResponseRecorder;
import dev.weir.rule.StaticResponse;
import dev.weir.weave.ProceedingJoinPoint;
import java.io.IOException;
import java.net.URI;
import java.util.List;
import java.util.Map;
import okhttp3.HttpUrl;
import okhttp3.Interceptor;
import okhttp3.Request;
import okhttp3.Response;
import org.jspecify.annotations.Nullable;

/** The remainder of a call's interceptor chain, which each attempt runs again. */
final class OkHttpOperation extends HttpOperation
    implements AbortCapability, ReplayCapability, CacheKeyCapability {
  private static final int SWITCHING_PROTOCOLS = 101;

  private final TypedOkHttpAdapter adapter;
  private final OkHttpRequestView view;
  private final ProceedingJoinPoint.OriginalMethodInvoker proceedMethod;
  private final Interceptor.Chain chain;
  private final Object callHandle;
  private @Nullable OkHttpCacheKeyAttributes cacheKeyAttributes;
  private @Nullable OkHttpAttemptState latestAttemptState;

  OkHttpOperation(
      TypedOkHttpAdapter adapter,
      OkHttpRequestView view,
      ProceedingJoinPoint.OriginalMethodInvoker proceedMethod,
      Interceptor.Chain chain,
      Object callHandle) {
    super(view);
    this.adapter = adapter;
    this.view = view;
    this.proceedMethod = proceedMethod;
    this.chain = chain;
    this.callHandle = callHandle;
  }

  @Override
  protected InvocationRecord getInvocationRecord() {
    return proceedMethod;
  }

  @Override
  protected Object send(Attempt attempt, @Nullable URI origin, @Nullable ResponseRecorder recorder)
      throws Throwable {
    Request request = getRequestForAttempt(attempt, origin);
    // An upgraded connection may legitimately be idle for a long time.
    boolean appliesReadTimeout =
        attempt.readTimeoutNanos > 0 && view.getFirstHeader("upgrade") == null;
    ChainReadTimeout chainReadTimeout = adapter.chainReadTimeout;
    Interceptor.Chain attemptChain =
        appliesReadTimeout && chainReadTimeout != null
            ? chainReadTimeout.clampReadTimeout(chain, attempt)
            : chain;
    Response response;
    try (OkHttpAttemptState attemptState =
        OkHttpAttemptState.begin(attempt, adapter.engine.scheduler, adapter.aborter, callHandle)) {
      latestAttemptState = attemptState;
      response = (Response) proceedMethod.call(attemptChain, new Object[] {request});
    } catch (IOException e) {
      adapter.aborter.detachAbandonedExchange(callHandle);
      throw e;
    }
    if (response == null) {
      throw new IOException("Canceled");
    }
    if (appliesReadTimeout && chainReadTimeout == null) {
      OkHttpResponses.applyReadTimeout(response, attempt);
    }
    return recorder == null ? response : recordResponse(response, recorder);
  }

  private Request getRequestForAttempt(Attempt attempt, @Nullable URI origin) throws IOException {
    if (origin == null && attempt.deadlineHeader == null) {
      return view.request;
    }
    try {
      Request.Builder builder = view.request.newBuilder();
      if (origin != null) {
        builder.url(replaceOrigin(view.request.url(), origin));
      }
      if (attempt.deadlineHeader != null) {
        builder.header(attempt.deadlineHeader, attempt.formatDeadlineMillis());
      }
      return builder.build();
    } catch (IllegalArgumentException e) {
      throw new IOException("OkHttp rejects the rule's URL or header", e);
    }
  }

  private static HttpUrl replaceOrigin(HttpUrl url, URI origin) {
    int defaultPort = origin.getScheme().equalsIgnoreCase("https") ? 443 : 80;
    return url.newBuilder()
        .scheme(origin.getScheme())
        .host(origin.getHost())
        .port(origin.getPort() < 0 ? defaultPort : origin.getPort())
        .build();
  }

  private Response recordResponse(Response response, ResponseRecorder recorder) {
    boolean isRecording =
        cacheKeyAttributes != null
            && cacheKeyAttributes.matchesResponse(response)
            && recorder.begin(response.code(), response.headers().toMultimap());
    return isRecording ? OkHttpResponses.wrapForRecording(response, recorder) : response;
  }

  /** OkHttp rejects a body on these two methods. */
  @Override
  public boolean hasRequestBody() {
    return !view.getMethod().equals("GET") && !view.getMethod().equals("HEAD");
  }

  @Override
  public boolean isReplayable() {
    return RepeatableRequestBodies.isReplayable(view.request.body(), adapter.members);
  }

  @Override
  protected boolean wasNeverSent(Throwable thrown) {
    return latestAttemptState == null || !latestAttemptState.isRequestSent();
  }

  @Override
  public Object createResponse(StaticResponse response) throws IOException {
    return adapter.responses.createResponse(
        view.request, response, !view.getMethod().equals("HEAD"));
  }

  @Override
  public @Nullable Map<String, List<String>> getIdentityHeaders() {
    cacheKeyAttributes = OkHttpCacheKeyAttributes.of(adapter, view.request, chain, callHandle);
    return cacheKeyAttributes == null ? null : cacheKeyAttributes.attributes;
  }

  @Override
  public String getUrl() {
    return view.request.url().toString();
  }

  @Override
  protected HttpResponseView toResponseView(Object response) {
    return view.wrapResponse((Response) response);
  }

  @Override
  protected void discard(Object value) {
    Response response = (Response) value;
    OkHttpResponses.getBody(response).close();
    if (response.code() == SWITCHING_PROTOCOLS) {
      adapter.aborter.closeUpgradedConnection(callHandle);
    }
    UnusableResponses.replaceWithFailure(proceedMethod);
  }

  @Override
  public boolean isCancellable() {
    return true;
  }

  @Override
  public boolean isCancelled() {
    return adapter.internals.isCancelled(callHandle);
  }

  @Override
  protected boolean isCancelledByTimeout() {
    return adapter.internals.isExpired(chain);
  }
}
