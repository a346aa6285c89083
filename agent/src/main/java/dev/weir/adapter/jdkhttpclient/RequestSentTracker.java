package dev.weir.adapter.jdkhttpclient;

import dev.weir.adapter.spi.ProxyHandler;
import dev.weir.adapter.spi.http.RequestSendState;
import java.util.concurrent.CancellationException;

/**
 * Tracks whether one attempt's request has been sent. The client reads a body's length only once it
 * has a connection, and before it writes a byte.
 */
final class RequestSentTracker extends RequestSendState {
  /** Returns the body publisher to send instead of {@code body}. */
  Object wrapBodyPublisher(Object body) {
    return ProxyHandler.createProxy(
        HttpClientApi.BODY_PUBLISHER,
        (method, arguments) -> {
          if (!tryBeginSend()) {
            throw new CancellationException("the attempt was aborted");
          }
          return HttpClientApi.invokeUnwrapped(method, body, arguments);
        });
  }
}
