package dev.weir.adapter.spi.http;

import dev.weir.engine.admission.CallPermits;
import dev.weir.engine.admission.RateLimitStatus;
import dev.weir.engine.admission.Rejection;
import dev.weir.engine.context.ThreadContext;
import dev.weir.engine.http.HttpRequestView;
import dev.weir.engine.http.HttpResponseView;
import dev.weir.engine.http.InboundAdmission;
import dev.weir.engine.plan.ActiveRuleSet;
import dev.weir.event.InternalErrors;
import dev.weir.rule.StaticResponse;
import dev.weir.rule.text.TextFormat;
import dev.weir.weave.MethodAdvice;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** An inbound request and its response, as seen by the outermost advice of any server. */
public abstract class HttpServerExchange extends HttpRequestView implements HttpResponseView {
  private static final long NANOS_PER_SECOND = 1_000_000_000L;

  private final InboundAdmission admission;
  private @Nullable String path;

  protected HttpServerExchange(ThreadContext threadContext) {
    admission = new InboundAdmission(threadContext, this);
  }

  protected abstract String resolveRoutedPath();

  protected abstract void setHeader(String name, String value);

  protected abstract void sendResponse(int status, byte[] body) throws IOException;

  /**
   * Returns the advice token for a rejection response that could not be written. The request is
   * still rejected.
   */
  protected Object getWriteFailureToken(IOException writeFailure) {
    return MethodAdvice.shortCircuit(null);
  }

  /**
   * If the response is still pending, arranges to release {@code permits} when it completes and
   * returns true.
   */
  protected abstract boolean tryDeferCompletion(CallPermits permits);

  @Override
  public final String getPath() {
    if (path == null) {
      path = resolveRoutedPath();
    }
    return path;
  }

  @Override
  public final String getScheme() {
    return "";
  }

  @Override
  public final int getPort() {
    return 0;
  }

  /**
   * Returns the advice token: this exchange, or a short-circuit result if the request was rejected.
   *
   * @param isNewRequest false for a redispatch of a request that the rules have already been
   *     applied to
   */
  public final Object enter(ActiveRuleSet rules, boolean isNewRequest) {
    try {
      admission.enter(rules, isNewRequest);
      Rejection rejection = admission.rejection;
      if (rejection == null && !admission.hasInjectedFailure) {
        setRateLimitHeaders(admission.call == null ? null : admission.call.getRateLimitStatus());
        return this;
      }
      admission.exit();
      if (rejection == null) {
        sendErrorResponse(500, "Internal Server Error", "This is an injected fault.");
      } else {
        sendRejection(rejection, admission.fallbackResponse);
      }
    } catch (IOException e) {
      // The client has disconnected.
      return getWriteFailureToken(e);
    } catch (RuntimeException | Error e) {
      // The exit advice must still run, to release any permit and clear the thread context.
      InternalErrors.report("admitting a request", e);
      return this;
    }
    return MethodAdvice.shortCircuit(null);
  }

  public final void exit(@Nullable Throwable thrown) {
    CallPermits permits = admission.call;
    if (permits != null
        && (thrown != null || !permits.needsEndNotification() || !tryDeferCompletion(permits))) {
      permits.end(this, thrown);
    }
    // Done last, so that a circuit breaker that this request opens can log its trace ID.
    admission.exit();
  }

  /** Cleans up after an internal error in {@link #exit}. */
  public final void recover() {
    admission.exit();
    if (admission.call != null) {
      admission.call.scheduleCleanup();
    }
  }

  private void setRateLimitHeaders(@Nullable RateLimitStatus rateLimitStatus) {
    if (rateLimitStatus != null) {
      setHeader("X-RateLimit-Limit", Long.toString(rateLimitStatus.limit));
      setHeader("X-RateLimit-Remaining", Long.toString(rateLimitStatus.remaining));
      setHeader("X-RateLimit-Reset", Long.toString(toSecondsRoundedUp(rateLimitStatus.resetNanos)));
    }
  }

  private static long toSecondsRoundedUp(long nanos) {
    return (nanos + NANOS_PER_SECOND - 1) / NANOS_PER_SECOND;
  }

  private void sendRejection(Rejection rejection, @Nullable StaticResponse fallback)
      throws IOException {
    long retryAfterSeconds = Math.max(1, toSecondsRoundedUp(rejection.getRetryAfterNanos()));
    setHeader("Cache-Control", "no-store");
    setRateLimitHeaders(rejection.getRateLimitStatus());
    if (fallback == null || fallback.status >= 400) {
      setHeader("Retry-After", Long.toString(retryAfterSeconds));
    }
    if (fallback != null) {
      for (Map.Entry<String, List<String>> header : fallback.headers.entrySet()) {
        setHeader(header.getKey(), String.join(", ", header.getValue()));
      }
      sendResponse(fallback.status, fallback.body);
      return;
    }
    String detail = "Try again in " + TextFormat.formatCount(retryAfterSeconds, "second") + ".";
    if (rejection.isQuotaExceeded()) {
      sendErrorResponse(429, "Too Many Requests", detail);
    } else {
      sendErrorResponse(503, "Service Unavailable", detail);
    }
  }

  /**
   * The body omits the rule name, which belongs in the operator's log and is not disclosed to
   * clients.
   */
  private void sendErrorResponse(int status, String title, String detail) throws IOException {
    String accept = getFirstHeader("accept");
    boolean acceptsHtml = accept != null && accept.contains("text/html");
    String body =
        acceptsHtml
            ? "<!doctype html><title>"
                + title
                + "</title><h1>"
                + title
                + "</h1><p>"
                + detail
                + "</p>\n"
            : "{\"title\":\""
                + title
                + "\",\"status\":"
                + status
                + ",\"detail\":\""
                + detail
                + "\"}\n";
    setHeader("Content-Type", acceptsHtml ? "text/html;charset=utf-8" : "application/problem+json");
    sendResponse(status, body.getBytes(StandardCharsets.UTF_8));
  }
}
