package dev.weir.adapter.apache;

import dev.weir.adapter.spi.WeakIdentityMap;
import dev.weir.engine.execution.Execution;
import dev.weir.engine.http.ResponseRecorder;
import dev.weir.rule.StaticResponse;
import java.lang.ref.WeakReference;
import java.net.URI;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * What the adapters of the blocking clients of versions 4 and 5 share. A parameter of type {@code
 * Object} is the library object that it is named after.
 */
public abstract class ClassicAdapter<V extends HttpCoreRequestView> extends ApacheAdapter {
  /** The timeouts that connections had before they were clamped. */
  private static final WeakIdentityMap<SocketTimeout> ORIGINAL_TIMEOUTS = new WeakIdentityMap<>();

  /** Returns null if {@code request} has no target host, which the client reports itself. */
  protected abstract @Nullable V createRequestView(
      Object client, @Nullable Object target, Object request);

  /** Returns a basic request with the content of {@code request}, addressed to {@code origin}. */
  protected abstract Object copyRequest(V request, URI origin);

  protected abstract void removeContextAttribute(Object context, String name);

  protected abstract void recordResponse(Object response, ResponseRecorder recorder);

  /** See {@link ApacheOperation#buildResponse}. */
  protected abstract Object buildResponse(StaticResponse head, byte @Nullable [] body)
      throws ReflectiveOperationException;

  protected abstract boolean isOpen(Object connection);

  protected abstract int getSocketTimeoutMillis(Object connection);

  protected abstract void setSocketTimeoutMillis(Object connection, int millis);

  @Override
  protected final @Nullable Object guardCall(ExecuteInvocation invocation)
      throws ReflectiveOperationException {
    Object request = invocation.arguments[1];
    V view =
        request == null
            ? null
            : createRequestView(invocation.client, invocation.arguments[0], request);
    Execution execution = view == null ? null : invocation.createExecution(view);
    return view == null || execution == null
        ? null
        : new ApacheClassicOperation<>(this, invocation, view).executeBlocking(execution);
  }

  /** The advice for {@link ApacheJoinPoint#SEND}. */
  protected final <H> Object onSendRequest(
      ApacheAttemptState attemptState,
      ApacheHeaders<H> headers,
      BiConsumer<String, String> headerSetter,
      @Nullable Object connection) {
    if (!attemptState.tryBeginSend()) {
      return ApacheAttemptState.createAbortException();
    }
    // A minimal client sends the application's request object, so the deadline header must be
    // removed afterward.
    H[] originalHeaders = attemptState.attempt.deadlineHeader == null ? null : headers.getAll();
    attemptState.addDeadlineHeader(headerSetter);
    return (ExitAction)
        response -> {
          if (originalHeaders != null) {
            headers.restore(originalHeaders);
          }
          if (response != null && connection != null && attemptState.attempt.readTimeoutNanos > 0) {
            applyReadTimeout(attemptState, connection);
          }
          return response;
        };
  }

  private void applyReadTimeout(ApacheAttemptState attemptState, Object connection) {
    try {
      int originalMillis = getSocketTimeoutMillis(connection);
      int millis = attemptState.attempt.clampReadTimeoutMillis(originalMillis);
      if (millis != originalMillis) {
        ORIGINAL_TIMEOUTS.put(connection, new SocketTimeout(this, Math.max(0, originalMillis)));
        setSocketTimeoutMillis(connection, millis);
      }
    } catch (RuntimeException e) {
      // A concurrent abort may have closed the connection.
      if (!attemptState.isAborted()) {
        throw e;
      }
    }
  }

  /** A pooled connection retains its socket timeout, and the next call on it may match no rule. */
  static void restoreSocketTimeout(@Nullable Object connection) {
    SocketTimeout original = connection == null ? null : ORIGINAL_TIMEOUTS.remove(connection);
    if (connection == null || original == null) {
      return;
    }
    ClassicAdapter<?> adapter = original.adapter.get();
    if (adapter != null && adapter.isOpen(connection)) {
      adapter.setSocketTimeoutMillis(connection, original.millis);
    }
  }

  private static final class SocketTimeout {
    /** Weak, since the map would otherwise keep the application's class loader alive. */
    final WeakReference<ClassicAdapter<?>> adapter;

    final int millis;

    SocketTimeout(ClassicAdapter<?> adapter, int millis) {
      this.adapter = new WeakReference<>(adapter);
      this.millis = millis;
    }
  }
}
