package dev.weir.adapter.apache.typed.v5;

import static dev.weir.adapter.apache.ApacheReflection.invokeGetterIfPresent;
import static dev.weir.adapter.apache.ApacheReflection.isInstanceOf;
import static dev.weir.adapter.apache.ApacheReflection.readField;
import static dev.weir.adapter.apache.ExternalCalls.runExternal;
import static java.util.Objects.requireNonNull;

import dev.weir.adapter.apache.ApacheAdapter.ExitAction;
import dev.weir.adapter.apache.ApacheAttemptState;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.hc.client5.http.async.AsyncExecRuntime;
import org.apache.hc.core5.concurrent.Cancellable;
import org.apache.hc.core5.http.ProtocolVersion;
import org.apache.hc.core5.util.TimeValue;
import org.jspecify.annotations.Nullable;

/**
 * Aborts one exchange on a connection that other exchanges share. The client closes the connection
 * of any exchange that fails or is cancelled, so the exchange is first detached from the
 * connection, and then only its stream is reset.
 */
final class Http2StreamAdvice {
  private Http2StreamAdvice() {}

  static boolean hasSharingPool(@Nullable Object manager) {
    return isInstanceOf(readField(manager, "pool"), "H2SharingConnPool");
  }

  /** Returns whether {@code manager} may lease the connection of {@code endpoint} to others. */
  static boolean isShared(@Nullable Object manager, @Nullable Object endpoint) {
    if (!hasSharingPool(manager)) {
      return false;
    }
    // Version 5.1 has no EndpointInfo.
    Object protocol =
        invokeGetterIfPresent(invokeGetterIfPresent(endpoint, "getInfo"), "getProtocol");
    return protocol != null && ((ProtocolVersion) protocol).getMajor() >= 2;
  }

  /** Makes {@code runtime} release its connection without closing it, if that is shared. */
  static void detachSharedConnection(AsyncExecRuntime runtime) {
    AtomicReference<?> session = (AtomicReference<?>) readField(runtime, "sessionRef");
    AtomicReference<?> endpoint = (AtomicReference<?>) readField(runtime, "endpointRef");
    if (session != null) {
      session.set(null);
    } else if (endpoint != null && isShared(readField(runtime, "manager"), endpoint.get())) {
      runtime.markConnectionReusable(null, TimeValue.NEG_ONE_MILLISECOND);
      runExternal(runtime::releaseEndpoint);
    }
  }

  /**
   * Makes an abort reset the stream of {@code streamHandler}. The action is registered only after
   * the headers are written, since resetting an idle stream is a connection error.
   */
  static ExitAction trackStream(ApacheAttemptState attemptState, Object streamHandler) {
    return voidResult -> {
      attemptState.addAbortAction(() -> resetStream(streamHandler));
      return voidResult;
    };
  }

  private static void resetStream(Object streamHandler) {
    if (!((AtomicBoolean) requireNonNull(readField(streamHandler, "done"))).get()) {
      Cancellable channel = (Cancellable) requireNonNull(readField(streamHandler, "outputChannel"));
      runExternal(channel::cancel);
    }
  }
}
