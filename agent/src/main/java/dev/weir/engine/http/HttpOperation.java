package dev.weir.engine.http;

import dev.weir.engine.context.WriteScope;
import dev.weir.engine.execution.Attempt;
import dev.weir.engine.execution.Execution;
import dev.weir.engine.execution.ExecutionResult;
import dev.weir.engine.execution.GuardedOperation;
import dev.weir.engine.metrics.SkipReason;
import dev.weir.engine.plan.ActiveRule;
import dev.weir.event.OneTimeWarnings;
import dev.weir.guard.CallOutcome;
import dev.weir.rule.FallbackSpec;
import dev.weir.rule.RetrySpec;
import dev.weir.rule.StaticResponse;
import java.net.ConnectException;
import java.net.SocketTimeoutException;
import java.net.URI;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Decides which retries and fallbacks are safe, for every HTTP client.
 *
 * <p>An adapter that implements only the abstract methods supports the admission guards. Each other
 * guard needs one of {@link AbortCapability}, {@link ReplayCapability}, {@link FallbackCapability}
 * and {@link CacheKeyCapability}. Without it, that guard is not applied, and a warning is logged.
 */
public abstract class HttpOperation extends GuardedOperation {
  private static final List<String> IDEMPOTENT_WRITE_METHODS = Arrays.asList("PUT", "DELETE");

  /** A server that sends one of these has not applied the request, and will not. */
  private static final List<Integer> NOT_APPLIED_STATUSES = Arrays.asList(429, 503);

  private static final List<Integer> TRANSIENT_STATUSES = Arrays.asList(429, 502, 503, 504);

  private final HttpRequestView request;
  private @Nullable Execution execution;
  private @Nullable String cacheKey;
  private @Nullable StaticResponse cachedResponse;

  /** Whether any attempt may have reached a server. */
  private boolean wasEverSent;

  /** Whether any attempt may have been applied, or may still be. */
  private boolean mayBeApplied;

  private boolean isWrite;

  /** The scope in which this write is pending, until the call ends. */
  private @Nullable WriteScope pendingScope;

  protected HttpOperation(HttpRequestView request) {
    this.request = request;
  }

  /**
   * Sends the request once.
   *
   * @param origin the origin to send it to instead, or null. Always null without {@link
   *     ReplayCapability}.
   * @param recorder receives a copy of the response as the application reads it, or null. Always
   *     null without {@link CacheKeyCapability}.
   */
  protected abstract Object send(
      Attempt attempt, @Nullable URI origin, @Nullable ResponseRecorder recorder) throws Throwable;

  /**
   * Whether it is certain that no byte of the latest attempt's request was sent. A connect error
   * does not prove it: the error may follow a redirect, or the client's own retry.
   */
  protected boolean wasNeverSent(Throwable thrown) {
    return false;
  }

  @Override
  protected abstract HttpResponseView toResponseView(Object response);

  /**
   * Whether application code has received part of a response, so that no other response may follow.
   */
  protected boolean hasReachedApplication() {
    return false;
  }

  /** Whether a rule may retry this call or apply a fallback to it. */
  protected final boolean hasRetryOrFallback() {
    return getExecution().retryRule != null || getExecution().fallbackRule != null;
  }

  /** Whether {@link #wasNeverSent} must be precise. Otherwise it may always return false. */
  protected final boolean needsSendStatus() {
    return hasRetryOrFallback() || pendingScope != null;
  }

  /** Whether a retry or a fallback may still replace {@code response}. Any thread may call it. */
  protected final boolean mayBeSuperseded(HttpResponseView response) {
    return (getExecution().retryRule != null && TRANSIENT_STATUSES.contains(response.getStatus()))
        || isFailure(response);
  }

  private boolean isFailure(HttpResponseView response) {
    ActiveRule rule = getExecution().fallbackRule;
    return rule != null && rule.outcomeClassifier.classify(response, null) == CallOutcome.FAILURE;
  }

  /** Returns the URL with the same path and query at the backup {@code origin}. */
  protected static String buildBackupUrl(
      URI origin, @Nullable String rawPath, @Nullable String rawQuery) {
    return origin.getScheme()
        + "://"
        + origin.getRawAuthority()
        + (rawPath == null ? "" : rawPath)
        + (rawQuery == null ? "" : "?" + rawQuery);
  }

  @Override
  public final void attachExecution(Execution attachedExecution) {
    execution = attachedExecution;
    isWrite = !request.isRead() && !attachedExecution.safety.isReadOnly;
    if (isWrite) {
      WriteScope.countWrite(attachedExecution.safety.scope);
      pendingScope = attachedExecution.safety.scope;
    }
    if (pendingScope != null) {
      pendingScope.beginPendingWrite();
    }
    if (attachedExecution.retryRule != null && !supportsRetry()) {
      warnUnsupported(attachedExecution.retryRule, "retry");
    }
    ActiveRule rule = attachedExecution.fallbackRule;
    FallbackSpec fallback = rule == null ? null : rule.rule.executionPolicy.fallback;
    if (rule != null && fallback != null && !supportsFallback(fallback)) {
      warnUnsupported(rule, "fallback");
    } else if (fallback instanceof FallbackSpec.CachedResponse) {
      cacheKey = computeCacheKey((CacheKeyCapability) this);
    }
  }

  private @Nullable String computeCacheKey(CacheKeyCapability keySource) {
    if (!request.getMethod().equals("GET") || keySource.hasRequestBody()) {
      return null;
    }
    Map<String, List<String>> identityHeaders = keySource.getIdentityHeaders();
    return identityHeaders == null
        ? null
        : ResponseCache.computeKey(
            keySource.getUrl(),
            identityHeaders,
            getExecution().engine.getRules().ruleSet.deadlineHeader);
  }

  @Override
  protected final boolean acceptsTimeLimit(ActiveRule rule) {
    if (this instanceof AbortCapability) {
      return true;
    }
    warnUnsupported(rule, "time limit");
    return false;
  }

  @Override
  protected final boolean supportsRetry() {
    return this instanceof ReplayCapability;
  }

  private boolean isBodyReplayable() {
    return ((ReplayCapability) this).isReplayable();
  }

  private boolean supportsFallback(FallbackSpec fallback) {
    if (fallback instanceof FallbackSpec.AlternateUrl) {
      return this instanceof ReplayCapability;
    }
    return fallback instanceof FallbackSpec.CachedResponse
        ? this instanceof CacheKeyCapability
        : this instanceof FallbackCapability;
  }

  private void warnUnsupported(ActiveRule rule, String guardName) {
    OneTimeWarnings.warnOnce(
        "rule '"
            + rule.state.name
            + "' does not apply its "
            + guardName
            + " to calls through an HTTP client whose adapter does not support it: "
            + getClass().getName());
  }

  private Execution getExecution() {
    return Objects.requireNonNull(execution);
  }

  @Override
  protected final Object run(Attempt attempt) throws Throwable {
    return send(
        attempt,
        null,
        cacheKey == null
            ? null
            : new ResponseRecorder(
                ResponseCache.of(getExecution().engine), cacheKey, this::isFailure));
  }

  @Override
  protected Throwable createTimeoutException(String message, @Nullable Throwable thrown) {
    return new SocketTimeoutException(message).initCause(thrown);
  }

  @Override
  protected final Throwable createRejectionException(String message) {
    return new ConnectException(message);
  }

  @Override
  protected final Throwable createInjectedException(String message) {
    return new ConnectException(message);
  }

  @Override
  public final void onAttemptEnd(ExecutionResult result) {
    boolean wasSent =
        result.wasInvoked
            && (result.thrown == null || !needsSendStatus() || !wasNeverSent(result.thrown));
    wasEverSent |= wasSent;
    mayBeApplied |=
        wasSent
            && (result.response == null
                || !NOT_APPLIED_STATUSES.contains(result.response.getStatus()));
  }

  @Override
  public final void onCallEnd() {
    WriteScope scope = pendingScope;
    pendingScope = null;
    if (scope != null) {
      scope.endPendingWrite(wasEverSent);
    }
  }

  @Override
  protected final boolean isRetryable(
      RetrySpec retrySpec, ExecutionResult result, boolean hasFailed) {
    boolean isTransient =
        result.response == null
            ? hasFailed
            : TRANSIENT_STATUSES.contains(result.response.getStatus());
    return isTransient && !hasReachedApplication();
  }

  @Override
  protected final @Nullable SkipReason findRetrySkipReason(ExecutionResult result) {
    if (!wasEverSent) {
      return null;
    }
    if (!isBodyReplayable()) {
      return SkipReason.ONE_SHOT_INPUT;
    }
    boolean isRepeatable =
        !isWrite || (!mayBeApplied && IDEMPOTENT_WRITE_METHODS.contains(request.getMethod()));
    return isRepeatable ? null : SkipReason.IRREVERSIBLE_WRITE;
  }

  @Override
  public final long getRetryAfterNanos(ExecutionResult result, long utcNanos) {
    String value =
        result.response == null ? null : result.response.getResponseHeader("retry-after");
    return value == null ? 0 : RetryAfterHeader.parseDelayNanos(value, utcNanos);
  }

  @Override
  protected final boolean canFallBack(FallbackSpec fallback, ExecutionResult result) {
    if (!supportsFallback(fallback) || hasReachedApplication()) {
      return false;
    }
    if (fallback instanceof FallbackSpec.CachedResponse) {
      long maxAgeNanos = ((FallbackSpec.CachedResponse) fallback).maxAgeNanos;
      cachedResponse =
          cacheKey == null
              ? null
              : ResponseCache.of(getExecution().engine).find(cacheKey, maxAgeNanos);
      return cachedResponse != null;
    }
    return true;
  }

  @Override
  protected final @Nullable SkipReason findFallbackSkipReason(FallbackSpec fallback) {
    if (!(fallback instanceof FallbackSpec.AlternateUrl)) {
      return isWrite ? SkipReason.WRITE_REQUEST : null;
    }
    // Apache's clients let an application register TLS under a scheme of its own.
    if (!request.getScheme().equals("http")
        && !((FallbackSpec.AlternateUrl) fallback).origin.getScheme().equals("https")) {
      return SkipReason.TLS_DOWNGRADE;
    }
    if (wasEverSent && isWrite) {
      return SkipReason.BACKUP_FOR_SENT_WRITE;
    }
    return wasEverSent && !isBodyReplayable() ? SkipReason.BACKUP_FOR_CONSUMED_BODY : null;
  }

  @Override
  protected final Object invokeFallback(FallbackSpec fallback, String ruleName, Attempt attempt)
      throws Throwable {
    if (fallback instanceof FallbackSpec.AlternateUrl) {
      return send(attempt, ((FallbackSpec.AlternateUrl) fallback).origin, null);
    }
    StaticResponse response =
        fallback instanceof FallbackSpec.Response
            ? ((FallbackSpec.Response) fallback).response
            : Objects.requireNonNull(cachedResponse);
    return ((FallbackCapability) this)
        .createResponse(response.withHeader("Weir-Fallback", toHeaderValue(ruleName)));
  }

  /**
   * Replaces non-ASCII characters in {@code ruleName}, since some clients reject them in a header.
   */
  private static String toHeaderValue(String ruleName) {
    StringBuilder text = new StringBuilder(ruleName.trim());
    for (int i = 0; i < text.length(); i++) {
      if (text.charAt(i) > '~') {
        text.setCharAt(i, '?');
      }
    }
    return text.toString();
  }
}
