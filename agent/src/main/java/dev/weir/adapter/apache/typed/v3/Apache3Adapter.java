package dev.weir.adapter.apache.typed.v3;

import dev.weir.adapter.apache.ApacheAdapter;
import dev.weir.adapter.apache.ApacheAttemptState;
import dev.weir.adapter.apache.ApacheJoinPoint;
import dev.weir.adapter.apache.ExecuteInvocation;
import dev.weir.adapter.apache.SocketAborter;
import dev.weir.engine.execution.Execution;
import dev.weir.event.OneTimeWarnings;
import dev.weir.weave.ProceedingJoinPoint;
import dev.weir.weave.link.TypedAdapterLoader;
import java.net.Socket;
import org.apache.commons.httpclient.Header;
import org.apache.commons.httpclient.HostConfiguration;
import org.apache.commons.httpclient.HttpClient;
import org.apache.commons.httpclient.HttpMethodBase;
import org.jspecify.annotations.Nullable;

/**
 * Version 3, whose {@code executeMethod} takes a host configuration, a method and a state. An
 * attempt is aborted through its socket, because the client's abort leaves the method unusable.
 */
final class Apache3Adapter extends ApacheAdapter {
  /** An optional part: a minimized JAR may lack {@code HttpStatus}. */
  interface ReasonPhrases {
    @Nullable String findReasonPhrase(int status);
  }

  private final @Nullable ReasonPhrases reasonPhrases =
      TypedAdapterLoader.findOptionalPart(ReasonPhrases.class, "StandardReasonPhrases");

  @Override
  protected @Nullable Object guardCall(ExecuteInvocation invocation)
      throws ReflectiveOperationException {
    Object method = invocation.arguments[1];
    if (method == null) {
      return null;
    }
    if (!(method instanceof HttpMethodBase)) {
      OneTimeWarnings.warnOnce(
          "calls of Apache HttpClient 3 with a "
              + method.getClass().getName()
              + " are not guarded: it does not extend HttpMethodBase");
      return null;
    }
    HostConfiguration hostConfiguration = (HostConfiguration) invocation.arguments[0];
    if (hostConfiguration == null) {
      hostConfiguration = ((HttpClient) invocation.client).getHostConfiguration();
    }
    Apache3RequestView request = Apache3RequestView.of((HttpMethodBase) method, hostConfiguration);
    Execution execution = request == null ? null : invocation.createExecution(request);
    return request == null || execution == null
        ? null
        : new Apache3Operation(invocation, request, hostConfiguration, reasonPhrases)
            .executeBlocking(execution);
  }

  @Override
  protected @Nullable Object onJoinPoint(
      ApacheJoinPoint type,
      ApacheAttemptState attemptState,
      Object self,
      @Nullable Object[] arguments,
      @Nullable ProceedingJoinPoint joinPoint) {
    return type == ApacheJoinPoint.SEND && self instanceof HttpMethodBase
        ? onSendRequest(attemptState, (HttpMethodBase) self, arguments[1])
        : null;
  }

  private static @Nullable Object onSendRequest(
      ApacheAttemptState attemptState, HttpMethodBase method, @Nullable Object connection) {
    Socket socket = Apache3Operation.findSocket(connection);
    if (socket != null) {
      // The connection's close method would flush first, and wait for a blocked writer.
      attemptState.addAbortAction(() -> SocketAborter.closeWithReset(socket));
    }
    if (!attemptState.tryBeginSend()) {
      return ApacheAttemptState.createAbortException();
    }
    String headerName = attemptState.attempt.deadlineHeader;
    if (headerName == null) {
      return null;
    }
    Header[] originalHeaders = method.getRequestHeaders(headerName);
    method.setRequestHeader(headerName, attemptState.attempt.formatDeadlineMillis());
    return (ExitAction)
        status -> {
          method.removeRequestHeader(headerName);
          for (Header originalHeader : originalHeaders) {
            method.addRequestHeader(originalHeader);
          }
          return status;
        };
  }
}
