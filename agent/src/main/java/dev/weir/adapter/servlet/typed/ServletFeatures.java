package dev.weir.adapter.servlet.typed;

import dev.weir.engine.admission.CallPermits;
import dev.weir.engine.http.HttpResponseView;
import dev.weir.event.OneTimeWarnings;
import javax.servlet.http.HttpServletRequest;
import javax.servlet.http.HttpServletResponse;
import org.jspecify.annotations.Nullable;

/** The operations that depend on the API's version, as Servlet 2.5 supports them. */
class ServletFeatures {
  /** False for an error page, an asynchronous dispatch, or a chain resumed on another thread. */
  boolean isNewRequest(HttpServletRequest request) {
    return request.getAttribute("javax.servlet.error.status_code") == null;
  }

  /** If {@code request} is asynchronous, releases {@code permits} when it completes. */
  boolean tryDeferCompletion(
      HttpServletRequest request, HttpResponseView response, CallPermits permits) {
    return false;
  }

  int getStatus(HttpServletResponse response) {
    OneTimeWarnings.warnOnce(
        "this server has Servlet 2.5, which does not expose a response's status, so only an"
            + " uncaught exception counts as a failed request");
    return 200;
  }

  @Nullable String getHeader(HttpServletResponse response, String name) {
    return null;
  }
}
