package dev.weir.adapter.apache.typed.v4;

import static dev.weir.adapter.apache.ApacheReflection.readField;
import static dev.weir.adapter.apache.ExternalCalls.runExternal;
import static java.util.Objects.requireNonNull;

import dev.weir.adapter.apache.ApacheAdapter.ExitAction;
import dev.weir.adapter.apache.ApacheAttemptState;
import dev.weir.adapter.apache.AsyncExchangeRegistry;
import dev.weir.weave.MethodAdvice;
import java.util.Collection;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.Lock;
import org.apache.http.concurrent.Cancellable;
import org.apache.http.nio.reactor.SessionRequest;
import org.jspecify.annotations.Nullable;

/**
 * Ensures that an aborted attempt leaks no pooled connection. The pool leaks a connection that it
 * assigns to a lease while the lease is being cancelled, and a new connection that a cancelled
 * exchange releases immediately. An exchange is therefore cancelled only when no connection can be
 * in transit to it.
 */
final class Async4LeaseAdvice {
  private Async4LeaseAdvice() {}

  /**
   * Runs when an exchange requests a connection: at its start, and again on a reactor thread if it
   * loses the connection.
   */
  static Object onRequestConnection(ApacheAttemptState attemptState, Cancellable handler) {
    if (AsyncExchangeRegistry.findAttemptState(handler) == null) {
      AsyncExchangeRegistry.registerExchange(attemptState, handler);
      attemptState.addAbortAction(() -> abortExchange(handler));
    }
    if (!attemptState.tryDeferAborts()) {
      handler.cancel();
      return MethodAdvice.shortCircuit(null);
    }
    return (ExitAction)
        voidResult -> {
          attemptState.resumeAborts();
          return voidResult;
        };
  }

  /** If it is too late to cancel the connection, generating the exchange's request fails. */
  private static void abortExchange(Cancellable handler) {
    // The default pool's future refers to that pool, even through a manager that wraps it.
    Object future = readReferenceField(handler, "connectionFutureRef");
    Object pool = readField(readField(future, "this$0"), "pool");
    Object lease = readField(readField(future, "val$leaseFuture"), "val$leaseRequest");
    if (readReferenceField(handler, "managedConnRef") != null || removeQueuedLease(lease, pool)) {
      runExternal(handler::cancel);
      return;
    }
    // A connect either completes or is cancelled, and the pool notifies the exchange of the result.
    SessionRequest connect = (SessionRequest) readReferenceField(lease, "sessionRequestRef");
    if (connect != null) {
      runExternal(connect::cancel);
    }
  }

  /**
   * Returns whether {@code lease} was still queued in the default pool. A lease of any other pool
   * is left to time out.
   */
  private static boolean removeQueuedLease(@Nullable Object lease, @Nullable Object pool) {
    Lock lock = (Lock) readField(pool, "lock");
    if (lease == null || lock == null) {
      return false;
    }
    lock.lock();
    try {
      return ((Collection<?>) requireNonNull(readField(pool, "leasingRequests"))).remove(lease);
    } finally {
      lock.unlock();
    }
  }

  private static @Nullable Object readReferenceField(@Nullable Object owner, String fieldName) {
    AtomicReference<?> reference = (AtomicReference<?>) readField(owner, fieldName);
    return reference == null ? null : reference.get();
  }
}
