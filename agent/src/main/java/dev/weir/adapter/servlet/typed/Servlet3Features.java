package dev.weir.adapter.servlet.typed;

import dev.weir.engine.admission.CallPermits;
import dev.weir.engine.admission.DetachedCall;
import dev.weir.engine.http.HttpResponseView;
import javax.servlet.DispatcherType;
import javax.servlet.http.HttpServletRequest;
import javax.servlet.http.HttpServletResponse;
import org.jspecify.annotations.Nullable;

/** An optional part, which {@link TypedServletAdapter} loads by name. */
final class Servlet3Features extends ServletFeatures {
  @Override
  boolean isNewRequest(HttpServletRequest request) {
    return request.getDispatcherType() == DispatcherType.REQUEST && !request.isAsyncStarted();
  }

  @Override
  boolean tryDeferCompletion(
      HttpServletRequest request, HttpResponseView response, CallPermits permits) {
    if (!request.isAsyncStarted()) {
      return false;
    }
    DetachedCall detachedCall = permits.detach();
    try {
      new CompletionListener(response, detachedCall).register(request);
    } catch (RuntimeException | Error e) {
      CompletionListener.abandonCall(detachedCall, e);
    }
    return true;
  }

  @Override
  int getStatus(HttpServletResponse response) {
    return response.getStatus();
  }

  @Override
  @Nullable String getHeader(HttpServletResponse response, String name) {
    return response.getHeader(name);
  }
}
