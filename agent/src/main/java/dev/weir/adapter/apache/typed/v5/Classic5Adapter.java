package dev.weir.adapter.apache.typed.v5;

import static java.util.Objects.requireNonNull;

import dev.weir.adapter.apache.ApacheAttemptState;
import dev.weir.adapter.apache.ApacheJoinPoint;
import dev.weir.adapter.apache.ClassicAdapter;
import dev.weir.adapter.apache.ResponseRecording;
import dev.weir.engine.http.ResponseRecorder;
import dev.weir.rule.StaticResponse;
import dev.weir.weave.MethodAdvice;
import dev.weir.weave.ProceedingJoinPoint;
import java.lang.reflect.Method;
import java.net.URI;
import org.apache.hc.client5.http.classic.ExecChain;
import org.apache.hc.client5.http.classic.ExecRuntime;
import org.apache.hc.client5.http.impl.classic.CloseableHttpResponse;
import org.apache.hc.client5.http.io.LeaseRequest;
import org.apache.hc.core5.concurrent.Cancellable;
import org.apache.hc.core5.http.ClassicHttpRequest;
import org.apache.hc.core5.http.ClassicHttpResponse;
import org.apache.hc.core5.http.HttpConnection;
import org.apache.hc.core5.http.HttpEntity;
import org.apache.hc.core5.http.HttpHost;
import org.apache.hc.core5.http.HttpRequest;
import org.apache.hc.core5.http.message.BasicClassicHttpRequest;
import org.apache.hc.core5.http.message.BasicClassicHttpResponse;
import org.apache.hc.core5.http.protocol.HttpContext;
import org.apache.hc.core5.util.Timeout;
import org.jspecify.annotations.Nullable;

/** The blocking clients of version 5. */
final class Classic5Adapter extends ClassicAdapter<Apache5RequestView> {
  @Override
  protected @Nullable Apache5RequestView createRequestView(
      Object client, @Nullable Object target, Object request) {
    ClassicHttpRequest message = (ClassicHttpRequest) request;
    return Apache5RequestView.of((HttpHost) target, message, message::getEntity);
  }

  @Override
  protected Object copyRequest(Apache5RequestView request, URI origin) {
    ClassicHttpRequest original = (ClassicHttpRequest) request.getMessage();
    ClassicHttpRequest copy = new BasicClassicHttpRequest(original.getMethod(), "/");
    request.copyHeadTo(copy, origin);
    copy.setEntity(original.getEntity());
    return copy;
  }

  @Override
  protected void removeContextAttribute(Object context, String name) {
    ((HttpContext) context).removeAttribute(name);
  }

  @Override
  protected void recordResponse(Object response, ResponseRecorder recorder) {
    ClassicHttpResponse message = (ClassicHttpResponse) response;
    HttpEntity entity = message.getEntity();
    if (!Apache5Responses.beginRecording(recorder, message, entity)) {
      return;
    }
    if (entity.isRepeatable()) {
      ResponseRecording.recordRepeatableEntity(recorder, entity::getContent);
    } else {
      message.setEntity(
          (HttpEntity) ResponseRecording.wrapEntity(recorder, entity, entity::getContent));
    }
  }

  @Override
  protected Object buildResponse(StaticResponse head, byte @Nullable [] body)
      throws ReflectiveOperationException {
    ClassicHttpResponse response = new BasicClassicHttpResponse(head.status);
    Apache5Responses.initializeHead(response, head);
    if (body != null) {
      response.setEntity(Apache5Responses.createEntity(response, body));
    }
    // The method is package-private in 5.1.
    Method adaptMethod =
        CloseableHttpResponse.class.getDeclaredMethod("adapt", ClassicHttpResponse.class);
    adaptMethod.setAccessible(true);
    return adaptMethod.invoke(null, response);
  }

  @Override
  protected boolean isOpen(Object connection) {
    return ((HttpConnection) connection).isOpen();
  }

  @Override
  protected int getSocketTimeoutMillis(Object connection) {
    long millis = ((HttpConnection) connection).getSocketTimeout().toMilliseconds();
    return (int) Math.min(Integer.MAX_VALUE, millis);
  }

  @Override
  protected void setSocketTimeoutMillis(Object connection, int millis) {
    ((HttpConnection) connection).setSocketTimeout(Timeout.ofMilliseconds(millis));
  }

  @Override
  protected @Nullable Object onJoinPoint(
      ApacheJoinPoint type,
      ApacheAttemptState attemptState,
      Object self,
      @Nullable Object[] arguments,
      @Nullable ProceedingJoinPoint joinPoint) {
    switch (type) {
      case ABORT_HANDLE:
        Object handle = arguments[0];
        if (handle instanceof LeaseRequest || handle instanceof ExecRuntime) {
          attemptState.addAbortAction(((Cancellable) handle)::cancel);
        }
        return null;
      case RETRY_LOOP:
        return attemptState.isRetry ? skipRetryLoop(arguments) : null;
      case RETRY_DELAY:
        return new RetryDelayClamp(attemptState);
      case SEND:
        if (!(arguments[0] instanceof HttpRequest)) {
          return null;
        }
        HttpRequest request = (HttpRequest) arguments[0];
        return onSendRequest(
            attemptState, new Apache5Headers(request), request::setHeader, arguments[1]);
      default:
        return null;
    }
  }

  /** Invokes the next element of the execution chain directly. */
  private static Object skipRetryLoop(@Nullable Object[] arguments) {
    ExecChain chain = (ExecChain) requireNonNull(arguments[2]);
    try {
      return MethodAdvice.shortCircuit(
          chain.proceed((ClassicHttpRequest) arguments[0], (ExecChain.Scope) arguments[1]));
    } catch (Throwable e) {
      return e;
    }
  }
}
