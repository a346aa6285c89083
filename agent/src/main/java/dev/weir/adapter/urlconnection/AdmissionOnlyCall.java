package dev.weir.adapter.urlconnection;

import dev.weir.adapter.spi.http.HttpClientRequestView;
import dev.weir.engine.admission.CallPermits;
import dev.weir.engine.admission.DetachedCall;
import dev.weir.engine.admission.Rejection;
import dev.weir.engine.context.ThreadContext;
import dev.weir.engine.http.HttpCallAttributes;
import dev.weir.engine.http.HttpResponseView;
import dev.weir.engine.plan.CallAttributes;
import dev.weir.engine.plan.GuardChain;
import java.net.HttpURLConnection;
import java.net.ProtocolException;
import org.jspecify.annotations.Nullable;

/** A call that is only admitted or rejected. The connection's methods otherwise run unchanged. */
final class AdmissionOnlyCall extends UrlConnectionCall {
  private final UrlConnectionRequestView request;

  /** Null if no rule applies. */
  private volatile @Nullable DetachedCall detachedCall;

  /**
   * Thrown in every later phase, since {@code getResponseCode} swallows an exception and tries
   * again.
   */
  private volatile @Nullable Rejection rejection;

  AdmissionOnlyCall(UrlConnectionRequestView request) {
    this.request = request;
  }

  void admit(GuardChain guardChain, ThreadContext threadContext) {
    CallAttributes attributes = new HttpCallAttributes(threadContext, request);
    CallPermits permits = CallPermits.open(threadContext, guardChain, attributes);
    if (permits != null) {
      rejection = permits.admit(attributes);
      detachedCall = rejection == null ? permits.detach() : null;
    }
  }

  @Override
  Object enterPhase(HttpURLConnection connection, ConnectionPhase phase) {
    Rejection storedRejection = rejection;
    if (storedRejection == null) {
      return this;
    }
    endPhase(phase);
    return HttpClientRequestView.createRejectionException(storedRejection);
  }

  /** Ends the call after a phase that has read the response or thrown. */
  void endCall(HttpURLConnection connection, ConnectionPhase phase, @Nullable Throwable thrown) {
    DetachedCall activeCall = detachedCall;
    if (activeCall == null) {
      return;
    }
    HttpResponseView responseView = request.findResponseView(connection, thrown);
    if (responseView != null) {
      activeCall.end(responseView, null);
    } else if (phase == ConnectionPhase.WRITE && thrown instanceof ProtocolException) {
      activeCall.abandon();
    } else {
      activeCall.end(null, thrown);
    }
  }

  @Override
  void disconnect(HttpURLConnection connection) {
    releasePermits();
  }

  @Override
  void releasePermits() {
    DetachedCall activeCall = detachedCall;
    if (activeCall != null) {
      activeCall.abandon();
    }
  }
}
