package dev.weir.adapter.apache.typed.v5;

import static dev.weir.adapter.apache.ApacheReflection.isInstanceOf;
import static java.util.Objects.requireNonNull;

import dev.weir.adapter.apache.ApacheAttemptState;
import dev.weir.adapter.apache.ApacheJoinPoint;
import dev.weir.adapter.apache.AsyncAdapter;
import dev.weir.adapter.apache.ExecuteInvocation;
import dev.weir.adapter.apache.SharedRequestProducer;
import dev.weir.time.AgentScheduler;
import dev.weir.weave.ProceedingJoinPoint;
import java.net.URI;
import org.apache.hc.client5.http.async.AsyncExecRuntime;
import org.apache.hc.client5.http.config.Configurable;
import org.apache.hc.client5.http.config.RequestConfig;
import org.apache.hc.core5.concurrent.FutureCallback;
import org.apache.hc.core5.http.HttpHost;
import org.apache.hc.core5.http.HttpRequest;
import org.apache.hc.core5.http.message.BasicHttpRequest;
import org.apache.hc.core5.http.nio.AsyncClientExchangeHandler;
import org.apache.hc.core5.http.nio.AsyncRequestProducer;
import org.apache.hc.core5.http.nio.AsyncResponseConsumer;
import org.apache.hc.core5.http.protocol.HttpContext;
import org.jspecify.annotations.Nullable;

/** The asynchronous clients of version 5. */
final class Async5Adapter extends AsyncAdapter<Apache5RequestView> {
  Async5Adapter() {
    super(/* producerIndex= */ 1);
  }

  @Override
  protected Async5RequestProducer createRequestProducer(@Nullable Object[] arguments) {
    int contextIndex = arguments.length - 2;
    Async5RequestProducer requestProducer =
        new Async5RequestProducer(
            (HttpHost) arguments[0],
            (AsyncRequestProducer) requireNonNull(arguments[1]),
            (HttpContext) arguments[contextIndex]);
    arguments[contextIndex] = requestProducer.context;
    return requestProducer;
  }

  @Override
  @SuppressWarnings("unchecked")
  protected Async5ResponseTarget createResponseTarget(
      AgentScheduler scheduler,
      SharedRequestProducer<?> requestProducer,
      Object consumer,
      @Nullable Object callback) {
    return new Async5ResponseTarget(
        scheduler,
        requestProducer,
        (AsyncResponseConsumer<Object>) consumer,
        (FutureCallback<Object>) callback);
  }

  @Override
  protected Object copyRequest(Apache5RequestView request) {
    HttpRequest copy = new BasicHttpRequest(request.getMessage().getMethod(), "/");
    request.copyHeadTo(copy, null);
    return copy;
  }

  @Override
  protected Object copyForAttempt(
      ExecuteInvocation invocation,
      Apache5RequestView submitted,
      Object original,
      @Nullable URI origin,
      ApacheAttemptState attemptState) {
    String method = submitted.getMessage().getMethod();
    HttpRequest copy =
        original instanceof Configurable && ((Configurable) original).getConfig() != null
            ? new ConfiguredRequest(method, (Configurable) original)
            : new BasicHttpRequest(method, "/");
    submitted.copyHeadTo(copy, origin);
    attemptState.addDeadlineHeader(copy::setHeader);
    return copy;
  }

  @Override
  protected boolean addsDeadlineHeaderOnSend() {
    return false;
  }

  @Override
  protected boolean isHttp2Only(Object client) {
    return isInstanceOf(client, "InternalH2AsyncClient", "MinimalH2AsyncClient");
  }

  @Override
  protected @Nullable Object onJoinPoint(
      ApacheJoinPoint type,
      ApacheAttemptState attemptState,
      Object self,
      @Nullable Object[] arguments,
      @Nullable ProceedingJoinPoint joinPoint)
      throws ReflectiveOperationException {
    switch (type) {
      case ASYNC_RETRY_LOOP:
        return attemptState.isRetry ? Async5ExchangeAdvice.skipRetryLoop(arguments) : null;
      case RETRY_DELAY:
        return new RetryDelayClamp(attemptState);
      case ASYNC_WAIT:
        return Async5ExchangeAdvice.onLeaseOrConnect(
            attemptState,
            (AsyncExecRuntime) self,
            (FutureCallback<?>) requireNonNull(arguments[arguments.length - 1]));
      case ASYNC_SEND:
        return Async5ExchangeAdvice.onSendRequest(
            attemptState,
            (AsyncExecRuntime) self,
            (AsyncClientExchangeHandler) requireNonNull(arguments[1]));
      case STREAM_OUTPUT:
        return Http2StreamAdvice.trackStream(attemptState, self);
      case ASYNC_SESSION:
        // Other calls may be waiting for the same connection, so an abort must not close it.
        return attemptState.isMultiplexed()
            ? null
            : Async5ConnectAdvice.onConnect(
                attemptState, self, arguments, requireNonNull(joinPoint));
      case ASYNC_LEASE:
        return Async5ConnectAdvice.onLease(
            attemptState, self, arguments, requireNonNull(joinPoint));
      default:
        return null;
    }
  }

  /** Without the original's configuration, the client would follow a disabled redirect. */
  @SuppressWarnings("serial")
  private static final class ConfiguredRequest extends BasicHttpRequest implements Configurable {
    private final Configurable original;

    ConfiguredRequest(String method, Configurable original) {
      super(method, "/");
      this.original = original;
    }

    @Override
    public RequestConfig getConfig() {
      return original.getConfig();
    }
  }
}
