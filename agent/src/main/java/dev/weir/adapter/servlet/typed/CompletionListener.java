package dev.weir.adapter.servlet.typed;

import dev.weir.engine.admission.DetachedCall;
import dev.weir.engine.http.HttpResponseView;
import dev.weir.event.InternalErrors;
import java.io.IOException;
import javax.servlet.AsyncEvent;
import javax.servlet.AsyncListener;
import javax.servlet.http.HttpServletRequest;

/**
 * Tracks an asynchronous request to completion, across any number of async cycles. The container
 * calls it directly, so it must catch its own errors.
 */
final class CompletionListener implements AsyncListener {
  private final HttpResponseView response;
  private final DetachedCall detachedCall;

  CompletionListener(HttpResponseView response, DetachedCall detachedCall) {
    this.response = response;
    this.detachedCall = detachedCall;
  }

  void register(HttpServletRequest request) {
    try {
      request.getAsyncContext().addListener(this);
    } catch (IllegalStateException e) {
      // Undertow lets another thread complete the request while this thread is still returning from
      // it.
      detachedCall.end(response, null);
    }
  }

  @Override
  public void onComplete(AsyncEvent event) {
    try {
      detachedCall.end(response, null);
    } catch (RuntimeException | Error e) {
      abandonCall(detachedCall, e);
    }
  }

  /** The application may still respond, and {@link #onComplete} follows in either case. */
  @Override
  public void onTimeout(AsyncEvent event) {}

  @Override
  public void onError(AsyncEvent event) {
    try {
      Throwable thrown = event.getThrowable();
      // With no servlet running, an I/O error comes from the connection: the client has
      // disconnected.
      if (thrown == null || thrown instanceof IOException) {
        detachedCall.abandon();
      } else {
        detachedCall.end(null, thrown);
      }
    } catch (RuntimeException | Error e) {
      abandonCall(detachedCall, e);
    }
  }

  /** The container removes every listener at the start of an async cycle. */
  @Override
  public void onStartAsync(AsyncEvent event) {
    try {
      event.getAsyncContext().addListener(this);
    } catch (RuntimeException | Error e) {
      abandonCall(detachedCall, e);
    }
  }

  static void abandonCall(DetachedCall detachedCall, Throwable internalError) {
    detachedCall.abandon();
    InternalErrors.report("tracking an asynchronous request", internalError);
  }
}
