package dev.weir.adapter.jdkhttpclient;

import dev.weir.engine.Engine;
import dev.weir.engine.context.ThreadContext;
import dev.weir.engine.execution.Execution;
import dev.weir.engine.execution.ExecutionResult;
import dev.weir.engine.http.HttpCallAttributes;
import dev.weir.engine.http.OutboundTarget;
import dev.weir.weave.MethodAdvice;
import dev.weir.weave.ProceedingJoinPoint;
import java.io.IOException;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import org.jspecify.annotations.Nullable;

/**
 * Guards {@code java.net.http}. The advice is on the facade that applications hold, because the
 * client shuts down once the facade is garbage collected, and a waiting call must keep it
 * reachable.
 */
final class SendAdvice extends MethodAdvice {
  private final Engine engine;
  private final DisableRetryAdvice disableRetryAdvice;
  private final boolean async;

  private SendAdvice(Engine engine, DisableRetryAdvice disableRetryAdvice, boolean async) {
    this.engine = engine;
    this.disableRetryAdvice = disableRetryAdvice;
    this.async = async;
  }

  static MethodAdvice of(Engine engine, MethodAdvice disableRetryAdvice, boolean async) {
    return new SendAdvice(engine, (DisableRetryAdvice) disableRetryAdvice, async);
  }

  @Override
  protected @Nullable Object onEnter(
      @Nullable Object self, @Nullable Object[] arguments, @Nullable ProceedingJoinPoint joinPoint)
      throws ReflectiveOperationException {
    Object httpRequest = arguments[0];
    if (self == null || httpRequest == null || arguments[1] == null || joinPoint == null) {
      return null;
    }
    JdkHttpRequestView request = new JdkHttpRequestView(httpRequest);
    Execution execution =
        Execution.of(
            engine,
            OutboundTarget.matchRequest(engine.getRules(), request),
            new HttpCallAttributes(ThreadContext.current(), request));
    if (execution == null) {
      return null;
    }
    JdkHttpClientOperation operation =
        new JdkHttpClientOperation(
            request,
            joinPoint.linkInvoker(false),
            self,
            arguments,
            engine.scheduler,
            disableRetryAdvice,
            async);
    ExecutionResult result = async ? execution.startAsync(operation) : execution.run(operation);
    if (result.thrown != null) {
      return result.thrown;
    }
    Object value = Objects.requireNonNull(result.value);
    return async
        ? shortCircuit(deliverAsync((CompletableFuture<?>) value, operation))
        : deliverBlocking((PendingResponse) value);
  }

  /** Returns the advice result: the response or the exception to throw. */
  private static Object deliverBlocking(PendingResponse pendingResponse) {
    try {
      return shortCircuit(pendingResponse.deliverBody().get());
    } catch (InterruptedException e) {
      pendingResponse.discard();
      return e;
    } catch (ExecutionException e) {
      Throwable cause = Objects.requireNonNull(e.getCause());
      return cause instanceof IOException ? cause : new IOException(cause.getMessage(), cause);
    }
  }

  /**
   * Returns the application's future. If the application completes or cancels it, the call ends
   * too.
   */
  @SuppressWarnings("FutureReturnValueIgnored")
  private static Object deliverAsync(
      CompletableFuture<?> executionFuture, JdkHttpClientOperation operation) {
    CompletableFuture<Object> response =
        executionFuture.thenCompose(
            value -> ((PendingResponse) Objects.requireNonNull(value)).deliverBody());
    response.whenComplete((value, thrown) -> {
      if (thrown != null) {
        executionFuture.completeExceptionally(thrown);
        operation.discardLatestResponse();
      } else if (!executionFuture.isDone()) {
        executionFuture.cancel(true);
      }
    });
    return response;
  }
}
