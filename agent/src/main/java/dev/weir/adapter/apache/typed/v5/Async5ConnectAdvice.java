package dev.weir.adapter.apache.typed.v5;

import static dev.weir.adapter.apache.ExternalCalls.runExternal;
import static java.util.Objects.requireNonNull;

import dev.weir.adapter.apache.ApacheAdapter;
import dev.weir.adapter.apache.ApacheAttemptState;
import dev.weir.adapter.apache.ApacheVersion;
import dev.weir.adapter.apache.AsyncConnections;
import dev.weir.adapter.apache.ExternalCalls;
import dev.weir.adapter.spi.http.ConnectionOwnership;
import dev.weir.weave.ProceedingJoinPoint;
import java.net.SocketAddress;
import java.util.concurrent.Future;
import org.apache.hc.core5.concurrent.FutureCallback;
import org.apache.hc.core5.net.NamedEndpoint;
import org.apache.hc.core5.reactor.ConnectionInitiator;
import org.apache.hc.core5.reactor.IOSession;
import org.apache.hc.core5.util.Timeout;
import org.jspecify.annotations.Nullable;

/**
 * Ensures that an aborted attempt leaves no socket open. A new socket passes through a chain of
 * futures to its pool. A cancelled future drops the socket without closing it, so the attempt state
 * captures it before the first future.
 */
final class Async5ConnectAdvice {
  private Async5ConnectAdvice() {}

  /** The first of {@code arguments} connects to each of the host's addresses, on any thread. */
  static Object onConnect(
      ApacheAttemptState attemptState,
      Object requester,
      @Nullable Object[] arguments,
      ProceedingJoinPoint joinPoint)
      throws ReflectiveOperationException {
    @Nullable Object[] newArguments = arguments.clone();
    newArguments[0] =
        new AbortableInitiator(attemptState, (ConnectionInitiator) requireNonNull(arguments[0]));
    return ApacheAdapter.reinvokeMethod(
        joinPoint.linkInvoker(false), requester, newArguments, future -> future);
  }

  /**
   * Wraps a lease by the minimal client. The last of {@code arguments} is a callback. Cancelling
   * that client's future reaches neither a connect nor an exchange, and can leak a pooled
   * connection.
   */
  @SuppressWarnings("unchecked")
  static @Nullable Object onLease(
      ApacheAttemptState attemptState,
      Object pool,
      @Nullable Object[] arguments,
      ProceedingJoinPoint joinPoint)
      throws ReflectiveOperationException {
    int callbackIndex = arguments.length - 1;
    Object callback = arguments[callbackIndex];
    // The standard client reports its own join points, and one pool may delegate to another.
    if (attemptState.isExchangeRegistered()
        || callback == null
        || !ApacheVersion.V5.containsType(callback.getClass())) {
      return null;
    }
    ProceedingJoinPoint.OriginalMethodInvoker originalMethod = joinPoint.linkInvoker(false);
    @Nullable Object[] newArguments = arguments.clone();
    newArguments[callbackIndex] =
        new LeaseCallback(attemptState, pool, (FutureCallback<Object>) callback);
    attemptState.markLeasing();
    return ApacheAdapter.reinvokeMethod(
        originalMethod,
        pool,
        newArguments,
        lease -> {
          cancelOnAbort(attemptState, (Future<?>) lease);
          return lease;
        });
  }

  private static void cancelOnAbort(ApacheAttemptState attemptState, @Nullable Future<?> future) {
    if (future != null) {
      attemptState.addAbortAction(() -> future.cancel(true));
    }
  }

  /** A class rather than a lambda, so that linking detects a changed interface. */
  private static final class AbortableInitiator implements ConnectionInitiator {
    private final ApacheAttemptState attemptState;
    private final ConnectionInitiator initiator;

    AbortableInitiator(ApacheAttemptState attemptState, ConnectionInitiator initiator) {
      this.attemptState = attemptState;
      this.initiator = initiator;
    }

    @Override
    public Future<IOSession> connect(
        NamedEndpoint endpoint,
        SocketAddress remoteAddress,
        SocketAddress localAddress,
        Timeout timeout,
        Object attachment,
        FutureCallback<IOSession> callback) {
      Future<IOSession> future =
          initiator.connect(
              endpoint,
              remoteAddress,
              localAddress,
              timeout,
              attachment,
              new SessionCallback(attemptState, callback));
      cancelOnAbort(attemptState, future);
      return future;
    }
  }

  private static final class SessionCallback implements FutureCallback<IOSession> {
    private final ApacheAttemptState attemptState;
    private final FutureCallback<IOSession> callback;

    SessionCallback(ApacheAttemptState attemptState, FutureCallback<IOSession> callback) {
      this.attemptState = attemptState;
      this.callback = callback;
    }

    @Override
    public void completed(IOSession session) {
      attemptState.setConnectAbortAction(() -> ImmediateCloser.INSTANCE.closeImmediately(session));
      callback.completed(session);
    }

    @Override
    public void failed(Exception failure) {
      callback.failed(failure);
    }

    @Override
    public void cancelled() {
      callback.cancelled();
    }
  }

  /** Runs the client's callback as part of the attempt, so that its connect can be aborted. */
  private static final class LeaseCallback implements FutureCallback<Object> {
    private final ApacheAttemptState attemptState;
    private final Object pool;
    private final FutureCallback<Object> callback;

    LeaseCallback(ApacheAttemptState attemptState, Object pool, FutureCallback<Object> callback) {
      this.attemptState = attemptState;
      this.pool = pool;
      this.callback = callback;
    }

    @Override
    public void completed(Object endpoint) {
      ConnectionOwnership ownership = AsyncConnections.trackEndpoint(endpoint);
      attemptState.addAbortAction(() -> {
        if (!Http2StreamAdvice.isShared(pool, endpoint)
            && ownership.markAborted()
            && ownership.isOwned(endpoint)) {
          ImmediateCloser.INSTANCE.closeImmediately(endpoint);
        }
      });
      runInAttempt(() -> callback.completed(endpoint));
    }

    @Override
    public void failed(Exception failure) {
      runInAttempt(() -> callback.failed(failure));
    }

    @Override
    public void cancelled() {
      runInAttempt(callback::cancelled);
    }

    private void runInAttempt(ExternalCalls.Action action) {
      ApacheAttemptState outerState = ApacheAttemptState.swapCurrent(attemptState);
      try {
        runExternal(action);
      } finally {
        ApacheAttemptState.swapCurrent(outerState);
      }
    }
  }
}
