package dev.weir.adapter.apache.typed.v4;

import static dev.weir.adapter.apache.ApacheReflection.invokeGetterIfPresent;
import static dev.weir.adapter.apache.ApacheReflection.readField;
import static dev.weir.adapter.apache.ExternalCalls.runExternal;
import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.weir.adapter.apache.ApacheAttemptState;
import dev.weir.adapter.apache.ApacheJoinPoint;
import dev.weir.adapter.apache.ClassicAdapter;
import dev.weir.adapter.apache.ResponseRecording;
import dev.weir.adapter.apache.SocketAborter;
import dev.weir.engine.http.ResponseRecorder;
import dev.weir.rule.StaticResponse;
import dev.weir.weave.MethodAdvice;
import dev.weir.weave.ProceedingJoinPoint;
import dev.weir.weave.link.TypedAdapterLoader;
import java.io.IOException;
import java.net.Socket;
import java.net.URI;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.apache.http.HttpConnection;
import org.apache.http.HttpEntity;
import org.apache.http.HttpException;
import org.apache.http.HttpHost;
import org.apache.http.HttpRequest;
import org.apache.http.HttpResponse;
import org.apache.http.StatusLine;
import org.apache.http.conn.ConnectionReleaseTrigger;
import org.apache.http.message.BasicHttpResponse;
import org.apache.http.protocol.HttpContext;
import org.jspecify.annotations.Nullable;

/** The blocking clients of version 4, with the API of 4.3 or the earlier one. */
final class Classic4Adapter extends ClassicAdapter<Apache4RequestView> {
  /** An optional part: {@code CloseableHttpResponse} exists since 4.3. */
  interface ResponseFactory extends Function<StatusLine, HttpResponse> {}

  /** An optional part: the execution chain exists since 4.3. */
  interface RetryLoopBypass {
    /** Invokes the element of the execution chain that follows {@code retryExecutor}. */
    HttpResponse invokeNextExecutor(Object retryExecutor, @Nullable Object[] arguments)
        throws IOException, HttpException;
  }

  private final @Nullable ResponseFactory closeableResponseFactory =
      TypedAdapterLoader.findOptionalPart(ResponseFactory.class, "CloseableResponseFactory");
  private final @Nullable RetryLoopBypass retryLoopBypass =
      TypedAdapterLoader.findOptionalPart(RetryLoopBypass.class, "ExecChainBypass");

  @Override
  protected @Nullable Apache4RequestView createRequestView(
      Object client, @Nullable Object target, Object request) {
    HttpRequest message = (HttpRequest) request;
    Object host =
        target != null
            ? target
            : Apache4RequestView.findParameter(client, message, "http.default-host");
    return host == null
        ? null
        : new Apache4RequestView(
            (HttpHost) host, message, () -> Apache4RequestView.findEntity(message));
  }

  @Override
  protected Object copyRequest(Apache4RequestView request, URI origin) {
    return request.copyMessage(origin);
  }

  @Override
  protected void removeContextAttribute(Object context, String name) {
    ((HttpContext) context).removeAttribute(name);
  }

  @Override
  protected void recordResponse(Object response, ResponseRecorder recorder) {
    HttpResponse message = (HttpResponse) response;
    if (!Apache4Responses.beginRecording(recorder, message)) {
      return;
    }
    HttpEntity entity = message.getEntity();
    if (entity.isRepeatable()) {
      ResponseRecording.recordRepeatableEntity(recorder, entity::getContent);
    } else {
      message.setEntity(
          (HttpEntity) ResponseRecording.wrapEntity(recorder, entity, entity::getContent));
    }
  }

  @Override
  protected Object buildResponse(StaticResponse head, byte @Nullable [] body) {
    return Apache4Responses.buildResponse(
        closeableResponseFactory != null ? closeableResponseFactory : BasicHttpResponse::new,
        head,
        body);
  }

  @Override
  protected boolean isOpen(Object connection) {
    return ((HttpConnection) connection).isOpen();
  }

  @Override
  protected int getSocketTimeoutMillis(Object connection) {
    return ((HttpConnection) connection).getSocketTimeout();
  }

  @Override
  protected void setSocketTimeoutMillis(Object connection, int millis) {
    ((HttpConnection) connection).setSocketTimeout(millis);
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
      case LEGACY_LEASE:
        return clampLease(attemptState, self, arguments, requireNonNull(joinPoint));
      case ABORT_HANDLE:
        // A lease gets a timeout instead: cancelling one can leak its connection permanently, or
        // leave the thread interrupted.
        if (arguments[0] instanceof ConnectionReleaseTrigger) {
          ConnectionReleaseTrigger connection = (ConnectionReleaseTrigger) arguments[0];
          attemptState.addAbortAction(() -> abortConnection(connection));
        }
        return null;
      case RETRY_LOOP:
        return attemptState.isRetry ? skipRetryLoop(self, arguments) : null;
      case RETRY_DELAY:
        return (ExitAction)
            delay ->
                delay instanceof Long ? attemptState.clampRetryDelayMillis((Long) delay) : delay;
      case SEND:
        if (!(arguments[0] instanceof HttpRequest)) {
          return null;
        }
        HttpRequest request = (HttpRequest) arguments[0];
        return onSendRequest(
            attemptState, new Apache4Headers(request), request::setHeader, arguments[1]);
      default:
        return null;
    }
  }

  private static @Nullable Object clampLease(
      ApacheAttemptState attemptState,
      Object lease,
      @Nullable Object[] arguments,
      ProceedingJoinPoint joinPoint)
      throws ReflectiveOperationException {
    TimeUnit unit = (TimeUnit) arguments[1];
    if (unit == null || attemptState.attempt.timeoutNanos == 0) {
      return null;
    }
    Object[] clampedArguments = {
      attemptState.clampWaitMillis(unit.toMillis((Long) requireNonNull(arguments[0]))), MILLISECONDS
    };
    return reinvokeMethod(
        joinPoint.linkInvoker(false), lease, clampedArguments, connection -> connection);
  }

  /** Before 4.3, the client's abort of a TLS connection waits for a blocked writer. */
  private static void abortConnection(ConnectionReleaseTrigger connection) {
    // A release holds the same monitor, so the socket cannot belong to another call yet.
    synchronized (connection) {
      Object managedConnection =
          invokeGetterIfPresent(readField(connection, "poolEntry"), "getConnection");
      SocketAborter.setZeroLinger((Socket) invokeGetterIfPresent(managedConnection, "getSocket"));
    }
    runExternal(connection::abortConnection);
  }

  private @Nullable Object skipRetryLoop(Object retryExecutor, @Nullable Object[] arguments) {
    if (retryLoopBypass == null) {
      return null;
    }
    try {
      return MethodAdvice.shortCircuit(
          retryLoopBypass.invokeNextExecutor(retryExecutor, arguments));
    } catch (Throwable e) {
      return e;
    }
  }
}
