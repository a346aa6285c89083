package dev.weir.adapter.apache.typed.v3;

import static dev.weir.adapter.apache.ApacheReflection.isInstanceOf;
import static dev.weir.adapter.apache.ApacheReflection.readField;
import static dev.weir.adapter.apache.ApacheReflection.writeField;
import static java.util.Objects.requireNonNull;

import dev.weir.adapter.apache.ApacheAttemptState;
import dev.weir.adapter.apache.ApacheOperation;
import dev.weir.adapter.apache.ExecuteInvocation;
import dev.weir.adapter.spi.http.ReadTimeoutInputStream;
import dev.weir.adapter.spi.http.UnusableResponses;
import dev.weir.engine.execution.Attempt;
import dev.weir.engine.http.HttpResponseView;
import dev.weir.engine.http.ResponseRecorder;
import dev.weir.rule.StaticResponse;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.Socket;
import java.net.URI;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.commons.httpclient.Header;
import org.apache.commons.httpclient.HeaderGroup;
import org.apache.commons.httpclient.HostConfiguration;
import org.apache.commons.httpclient.HttpClient;
import org.apache.commons.httpclient.HttpConnection;
import org.apache.commons.httpclient.HttpException;
import org.apache.commons.httpclient.HttpHost;
import org.apache.commons.httpclient.HttpMethodBase;
import org.apache.commons.httpclient.HttpState;
import org.apache.commons.httpclient.StatusLine;
import org.apache.commons.httpclient.protocol.Protocol;
import org.jspecify.annotations.Nullable;

/** A call of version 3. The method holds both request and response, so each attempt resets it. */
final class Apache3Operation extends ApacheOperation<Apache3RequestView> {
  private static final String[] LOCATION_FIELDS = {"httphost", "path", "queryString"};

  private final HttpMethodBase method;
  private final HostConfiguration hostConfiguration;
  private final Apache3Adapter.@Nullable ReasonPhrases reasonPhrases;
  private final Header[] originalHeaders;

  // Copies, because a redirect modifies the host configuration and the method's location.
  private final HostConfiguration originalHostConfiguration;
  private final @Nullable Object[] originalLocation = new Object[LOCATION_FIELDS.length];

  Apache3Operation(
      ExecuteInvocation invocation,
      Apache3RequestView request,
      HostConfiguration hostConfiguration,
      Apache3Adapter.@Nullable ReasonPhrases reasonPhrases) {
    super(invocation, request);
    method = request.getMessage();
    this.hostConfiguration = hostConfiguration;
    this.reasonPhrases = reasonPhrases;
    originalHeaders = Apache3Headers.ofRequest(method).getAll();
    originalHostConfiguration = (HostConfiguration) hostConfiguration.clone();
    for (int i = 0; i < LOCATION_FIELDS.length; i++) {
      originalLocation[i] = readField(method, LOCATION_FIELDS[i]);
    }
  }

  static @Nullable Socket findSocket(@Nullable Object connection) {
    Object wrappedConnection = readField(connection, "wrappedConnection");
    return (Socket) readField(wrappedConnection != null ? wrappedConnection : connection, "socket");
  }

  @Override
  protected Object executeExchange(
      Attempt attempt, @Nullable URI origin, @Nullable ResponseRecorder recorder) throws Throwable {
    boolean hasPreviousAttempt = latestAttemptState != null;
    if (hasPreviousAttempt) {
      resetMethod();
    }
    ApacheAttemptState attemptState = createAttemptState(attempt, origin);
    if (origin != null) {
      Protocol protocol = Protocol.getProtocol(origin.getScheme());
      writeField(method, "httphost", new HttpHost(origin.getHost(), origin.getPort(), protocol));
    }
    Object status;
    try {
      status =
          invocation.proceed(
              attemptState,
              hasPreviousAttempt || origin != null
                  ? originalHostConfiguration.clone()
                  : invocation.arguments[0],
              method,
              invocation.arguments[2]);
    } finally {
      if (origin != null) {
        restoreLocation();
      }
    }
    if (attempt.readTimeoutNanos != 0) {
      applyReadTimeout(attempt);
    }
    if (recorder != null) {
      recordResponse(recorder);
    }
    return requireNonNull(status);
  }

  private void restoreLocation() {
    for (int i = 0; i < LOCATION_FIELDS.length; i++) {
      writeField(method, LOCATION_FIELDS[i], originalLocation[i]);
    }
  }

  private void resetMethod() {
    restoreLocation();
    Apache3Headers.ofRequest(method).restore(originalHeaders);
    writeField(method, "requestSent", false);
    method.getHostAuthState().setAuthAttempted(false);
    method.getProxyAuthState().setAuthAttempted(false);
  }

  private @Nullable HttpConnection getResponseConnection() {
    return (HttpConnection) readField(method, "responseConnection");
  }

  private @Nullable InputStream getResponseStream() {
    return (InputStream) readField(method, "responseStream");
  }

  private void setResponseStream(@Nullable InputStream body) {
    writeField(method, "responseStream", body);
  }

  /** Nothing needs to be restored: the client sets the socket timeout again for each request. */
  private void applyReadTimeout(Attempt attempt) {
    HttpConnection connection = getResponseConnection();
    Socket socket = findSocket(connection);
    InputStream body = getResponseStream();
    if (connection == null || socket == null || body == null) {
      return;
    }
    try {
      socket.setSoTimeout(attempt.clampReadTimeoutMillis(socket.getSoTimeout()));
      // The client would pool a connection that timed out, with the rest of this body unread.
      setResponseStream(new ReadTimeoutInputStream(body, connection::close));
    } catch (IOException e) {
      // The socket is closed, so a read cannot block.
    }
  }

  private void recordResponse(ResponseRecorder recorder) {
    InputStream body = getResponseStream();
    if (!recorder.begin(
        method.getStatusLine().getStatusCode(), Apache3Headers.ofResponse(method).toMap())) {
      return;
    }
    if (body != null) {
      setResponseStream(recorder.wrapStream(body));
    } else if (readField(method, "responseBody") == null) {
      recorder.finish();
    }
  }

  @Override
  protected void discard(Object status) {
    HttpConnection connection = getResponseConnection();
    if (connection != null && getResponseStream() != null) {
      requireNonNull(latestAttemptState).abort();
      connection.close();
    }
    setResponseStream(null);
    method.releaseConnection();
    writeField(method, "statusLine", null);
    Apache3Headers.ofResponse(method).clear();
    UnusableResponses.replaceWithFailure(getInvocationRecord());
  }

  @Override
  protected Object buildResponse(StaticResponse head, byte @Nullable [] body) throws HttpException {
    int status = head.status;
    String reason = reasonPhrases == null ? null : reasonPhrases.findReasonPhrase(status);
    StatusLine statusLine =
        new StatusLine("HTTP/1.1 " + status + " " + Objects.toString(reason, ""));
    HeaderGroup headers = new HeaderGroup();
    head.headers.forEach(
        (name, values) -> values.forEach(value -> headers.addHeader(new Header(name, value))));
    restoreLocation();
    writeField(method, "used", true);
    writeField(method, "statusLine", statusLine);
    writeField(method, "responseHeaders", headers);
    writeField(method, "responseBody", null);
    setResponseStream(body == null ? null : new ByteArrayInputStream(body));
    return status;
  }

  @Override
  public boolean isReplayable() {
    return !isInstanceOf(method, "MultipartPostMethod") && super.isReplayable();
  }

  @Override
  protected @Nullable Map<String, List<String>> collectCurrentKeyAttributes() {
    HttpClient client = (HttpClient) invocation.client;
    HttpState state = (HttpState) invocation.arguments[2];
    return request.collectKeyAttributes(
        client, hostConfiguration, state != null ? state : client.getState());
  }

  @Override
  protected HttpResponseView toResponseView(Object status) {
    return request.wrapResponse((Integer) status, Apache3Headers.ofResponse(method));
  }

  @Override
  public boolean isCancellable() {
    return true;
  }

  @Override
  public boolean isCancelled() {
    return method.isAborted();
  }
}
