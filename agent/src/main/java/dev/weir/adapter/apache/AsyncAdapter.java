package dev.weir.adapter.apache;

import dev.weir.engine.execution.Execution;
import dev.weir.time.AgentScheduler;
import dev.weir.weave.MethodAdvice;
import java.net.URI;
import org.jspecify.annotations.Nullable;

/**
 * What the adapters of the asynchronous clients share. The arguments of a call are a producer and a
 * consumer, and finally a context and a callback. In version 5 a target precedes them, which
 * version 4 obtains from the producer.
 */
public abstract class AsyncAdapter<V extends HttpCoreRequestView> extends ApacheAdapter {
  final int producerIndex;

  protected AsyncAdapter(int producerIndex) {
    this.producerIndex = producerIndex;
  }

  /** Wraps the producer in {@code arguments}, and may replace a null context there. */
  protected abstract SharedRequestProducer<V> createRequestProducer(@Nullable Object[] arguments);

  protected abstract AsyncResponseTarget<?> createResponseTarget(
      AgentScheduler scheduler,
      SharedRequestProducer<?> requestProducer,
      Object consumer,
      @Nullable Object callback);

  /** Returns a basic request with the content of {@code request}. */
  protected abstract Object copyRequest(V request);

  /**
   * Returns the request that an attempt sends instead of {@code original}. It has the content of
   * {@code submitted}, any deadline header, and the configuration of {@code original}.
   *
   * @param origin null to keep the host
   */
  protected abstract Object copyForAttempt(
      ExecuteInvocation invocation,
      V submitted,
      Object original,
      @Nullable URI origin,
      ApacheAttemptState attemptState);

  /** Returns whether a join point adds the deadline header, so that the request needs no copy. */
  protected abstract boolean addsDeadlineHeaderOnSend();

  /** Returns whether {@code client} has one connection to each host for all of its calls. */
  protected boolean isHttp2Only(Object client) {
    return false;
  }

  @Override
  protected final @Nullable Object guardCall(ExecuteInvocation invocation)
      throws ReflectiveOperationException {
    if (invocation.arguments[producerIndex] == null
        || invocation.arguments[producerIndex + 1] == null) {
      // The client rejects a null producer or consumer.
      return null;
    }
    @Nullable Object[] arguments = invocation.arguments.clone();
    SharedRequestProducer<V> requestProducer = createRequestProducer(arguments);
    Object request;
    try {
      request = requestProducer.captureRequest();
    } catch (Exception e) {
      // The application's producer threw. The client calls it again and reports the exception.
      return null;
    }
    V view = request == null ? null : requestProducer.createRequestView(request);
    Execution execution = view == null ? null : invocation.createExecution(view);
    if (view != null && execution != null) {
      return new ApacheAsyncOperation<>(this, invocation, arguments, requestProducer, view)
          .startOn(execution);
    }
    if (requestProducer.isBuiltInProducer()) {
      return null;
    }
    // The request must not be obtained from the application's producer a second time.
    invocation.linkOriginalMethod();
    arguments[producerIndex] = requestProducer.createUnguardedProducer();
    try {
      return MethodAdvice.shortCircuit(invocation.proceed(null, arguments));
    } catch (Throwable e) {
      return e;
    }
  }
}
