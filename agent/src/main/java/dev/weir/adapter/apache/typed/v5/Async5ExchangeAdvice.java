package dev.weir.adapter.apache.typed.v5;

import static dev.weir.adapter.apache.ApacheReflection.readField;
import static dev.weir.adapter.apache.ExternalCalls.runExternal;
import static java.util.Objects.requireNonNull;

import dev.weir.adapter.apache.ApacheAdapter.ExitAction;
import dev.weir.adapter.apache.ApacheAttemptState;
import dev.weir.adapter.apache.AsyncExchangeRegistry;
import dev.weir.weave.MethodAdvice;
import java.util.function.Consumer;
import org.apache.hc.client5.http.async.AsyncExecCallback;
import org.apache.hc.client5.http.async.AsyncExecChain;
import org.apache.hc.client5.http.async.AsyncExecRuntime;
import org.apache.hc.client5.http.impl.Operations;
import org.apache.hc.core5.concurrent.Cancellable;
import org.apache.hc.core5.concurrent.FutureCallback;
import org.apache.hc.core5.http.HttpRequest;
import org.apache.hc.core5.http.nio.AsyncClientExchangeHandler;
import org.apache.hc.core5.http.nio.AsyncEntityProducer;
import org.jspecify.annotations.Nullable;

/**
 * Aborts each phase of an asynchronous exchange separately. Cancelling the client's future does not
 * always reach the phase in progress, and the client's built-in retries ignore it.
 */
final class Async5ExchangeAdvice {
  private Async5ExchangeAdvice() {}

  /** Invokes the next element of the execution chain directly. */
  static Object skipRetryLoop(@Nullable Object[] arguments) {
    AsyncExecChain chain = (AsyncExecChain) requireNonNull(arguments[3]);
    try {
      chain.proceed(
          (HttpRequest) arguments[0],
          (AsyncEntityProducer) arguments[1],
          (AsyncExecChain.Scope) arguments[2],
          (AsyncExecCallback) arguments[4]);
      return MethodAdvice.shortCircuit(null);
    } catch (Throwable e) {
      return e;
    }
  }

  static Object onLeaseOrConnect(
      ApacheAttemptState attemptState, AsyncExecRuntime runtime, FutureCallback<?> callback) {
    if (attemptState.isAborted()) {
      return failAsAborted(runtime, callback::failed);
    }
    ApacheAttemptState outerState = ApacheAttemptState.swapCurrent(attemptState);
    return (ExitAction)
        operation -> {
          ApacheAttemptState.swapCurrent(outerState);
          if (operation != null) {
            attemptState.addAbortAction(() -> runExternal(((Cancellable) operation)::cancel));
          }
          return operation;
        };
  }

  static Object onSendRequest(
      ApacheAttemptState attemptState,
      AsyncExecRuntime runtime,
      AsyncClientExchangeHandler handler) {
    // The method fails on the reactor's thread if a concurrent abort removes its connection.
    if (!attemptState.tryDeferAborts()) {
      return failAsAborted(runtime, handler::failed);
    }
    if (!attemptState.tryBeginSend()) {
      attemptState.resumeAborts();
      return failAsAborted(runtime, handler::failed);
    }
    attemptState.addAbortAction(() -> {
      Http2StreamAdvice.detachSharedConnection(runtime);
      runExternal(handler::cancel);
    });
    if (attemptState.isMultiplexed()
        || Http2StreamAdvice.hasSharingPool(readField(runtime, "manager"))) {
      AsyncExchangeRegistry.registerExchange(attemptState, handler);
    }
    return (ExitAction)
        operation -> {
          attemptState.resumeAborts();
          return operation;
        };
  }

  private static Object failAsAborted(AsyncExecRuntime runtime, Consumer<Exception> onFailure) {
    Http2StreamAdvice.detachSharedConnection(runtime);
    onFailure.accept(ApacheAttemptState.createAbortException());
    return MethodAdvice.shortCircuit(Operations.nonCancellable());
  }
}
