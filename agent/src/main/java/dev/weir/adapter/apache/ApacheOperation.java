package dev.weir.adapter.apache;

import dev.weir.engine.execution.Attempt;
import dev.weir.engine.execution.Execution;
import dev.weir.engine.execution.ExecutionResult;
import dev.weir.engine.execution.InvocationRecord;
import dev.weir.engine.http.AbortCapability;
import dev.weir.engine.http.CacheKeyCapability;
import dev.weir.engine.http.HttpOperation;
import dev.weir.engine.http.ReplayCapability;
import dev.weir.engine.http.ResponseRecorder;
import dev.weir.rule.StaticResponse;
import dev.weir.weave.MethodAdvice;
import java.net.SocketTimeoutException;
import java.net.URI;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Base class of the guarded operations of all Apache clients. */
public abstract class ApacheOperation<V extends ApacheRequestView> extends HttpOperation
    implements AbortCapability, ReplayCapability, CacheKeyCapability {
  protected final ExecuteInvocation invocation;
  protected final V request;

  /** Null before the first attempt. */
  protected volatile @Nullable ApacheAttemptState latestAttemptState;

  private @Nullable Map<String, List<String>> initialCacheKeyAttributes;

  protected ApacheOperation(ExecuteInvocation invocation, V request) {
    super(request);
    this.invocation = invocation;
    this.request = request;
  }

  protected final ApacheAttemptState createAttemptState(Attempt attempt, @Nullable URI origin) {
    ApacheAttemptState attemptState =
        new ApacheAttemptState(
            invocation.adapter, attempt, latestAttemptState != null && origin == null);
    latestAttemptState = attemptState;
    return attemptState;
  }

  /**
   * Runs a blocking call, and returns the advice result. That is null if the application aborted
   * the request before any attempt: the original method then sends nothing and throws the client's
   * exception for an abort.
   */
  public final @Nullable Object executeBlocking(Execution execution) {
    if (isCancelled()) {
      return null;
    }
    ExecutionResult result = execution.run(this);
    return latestAttemptState == null && result.thrown != null && isCancelled()
        ? null
        : MethodAdvice.shortCircuit(result.value, result.thrown);
  }

  @Override
  protected final @Nullable InvocationRecord getInvocationRecord() {
    return invocation.originalMethod;
  }

  @Override
  protected final Throwable createTimeoutException(String message, @Nullable Throwable thrown) {
    return new SocketTimeoutException(message);
  }

  @Override
  protected boolean wasNeverSent(Throwable thrown) {
    ApacheAttemptState latest = latestAttemptState;
    return latest != null && !latest.isRequestSent();
  }

  @Override
  public boolean hasRequestBody() {
    return request.getEntity() != null;
  }

  @Override
  public boolean isReplayable() {
    return RepeatableEntities.isReplayable(request.getEntity());
  }

  @Override
  public final String getUrl() {
    return request.toUrlString();
  }

  @Override
  public final Object createResponse(StaticResponse response) throws Exception {
    if (request.getMethod().equals("HEAD") || response.status == 204 || response.status == 304) {
      return buildResponse(response, null);
    }
    return buildResponse(
        response.withHeader("Content-Length", Integer.toString(response.body.length)),
        response.body);
  }

  /**
   * Creates the client's form of a fallback response, with the status and headers of {@code head}.
   *
   * @param body null if the response must have none. The array must not be modified or exposed.
   */
  protected abstract Object buildResponse(StaticResponse head, byte @Nullable [] body)
      throws Exception;

  /** Makes one attempt, as {@link #send} does. */
  protected abstract Object executeExchange(
      Attempt attempt, @Nullable URI origin, @Nullable ResponseRecorder recorder) throws Throwable;

  /** Returns the current value of {@link CacheKeyCapability#getIdentityHeaders}. */
  protected abstract @Nullable Map<String, List<String>> collectCurrentKeyAttributes();

  @Override
  public final @Nullable Map<String, List<String>> getIdentityHeaders() {
    initialCacheKeyAttributes = collectCurrentKeyAttributes();
    return initialCacheKeyAttributes;
  }

  /**
   * Does not record the response if the cache key attributes have changed: a cookie store may have
   * passed to another user while the call waited, and the response then belongs to that user.
   */
  @Override
  protected final Object send(
      Attempt attempt, @Nullable URI origin, @Nullable ResponseRecorder recorder) throws Throwable {
    return executeExchange(
        attempt,
        origin,
        recorder != null && Objects.equals(initialCacheKeyAttributes, collectCurrentKeyAttributes())
            ? recorder
            : null);
  }
}
