package dev.weir.adapter.urlconnection;

import dev.weir.adapter.spi.http.ConnectionOwnership;
import dev.weir.engine.execution.Attempt;
import dev.weir.engine.execution.Execution;
import dev.weir.engine.http.AbortCapability;
import dev.weir.engine.http.CacheKeyCapability;
import dev.weir.engine.http.HttpOperation;
import dev.weir.engine.http.HttpResponseView;
import dev.weir.engine.http.ReplayCapability;
import dev.weir.engine.http.ResponseRecorder;
import dev.weir.rule.StaticResponse;
import java.io.IOException;
import java.io.OutputStream;
import java.lang.ref.WeakReference;
import java.net.HttpURLConnection;
import java.net.SocketTimeoutException;
import java.net.URI;
import java.net.URL;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Advances a connection to the phase that the application has reached. A new attempt resets the
 * connection and repeats the earlier phases.
 */
final class UrlConnectionOperation extends HttpOperation
    implements AbortCapability, ReplayCapability, CacheKeyCapability {
  /**
   * A response, which is stored in the connection, and the exception that the client threw for its
   * status.
   */
  static final class ConnectionResponse {
    final HttpResponseView responseView;
    final @Nullable IOException thrown;

    ConnectionResponse(HttpResponseView responseView, @Nullable IOException thrown) {
      this.responseView = responseView;
      this.thrown = thrown;
    }
  }

  /**
   * The application's thread holds a strong reference during a phase. Between phases, the
   * connection may be collected.
   */
  private final WeakReference<HttpURLConnection> applicationConnection;

  private final UrlConnectionRequestView request;
  private final UrlConnectionCallRegistry callRegistry;
  private final ConnectionSnapshot snapshot;
  private final URL url;
  private final boolean streaming;

  private ConnectionPhase targetPhase = ConnectionPhase.CONNECT;
  private @Nullable Attempt currentAttempt;
  private @Nullable SocketTimeoutScope timeoutScope;
  private volatile ConnectionOwnership ownership = new ConnectionOwnership();
  private @Nullable UrlConnectionCacheKeyAttributes cacheKeyAttributes;
  private boolean isRetry;
  private boolean mayHaveBeenSent;
  private @Nullable IOException uploadFailure;

  /** The buffer that the application writes its body to, which every attempt sends. */
  private @Nullable OutputStream bodyBuffer;

  private @Nullable OutputStream openedOutput;

  /** The connection to a backup URL with a different scheme. */
  private volatile @Nullable HttpURLConnection backupConnection;

  private volatile boolean cancelled;

  UrlConnectionOperation(
      HttpURLConnection connection,
      UrlConnectionRequestView request,
      UrlConnectionCallRegistry callRegistry) {
    super(request);
    applicationConnection = new WeakReference<>(connection);
    this.request = request;
    this.callRegistry = callRegistry;
    snapshot = new ConnectionSnapshot(connection);
    url = connection.getURL();
    streaming = UrlConnectionRequestView.isStreaming(connection);
  }

  void setTargetPhase(ConnectionPhase phase) {
    targetPhase = phase;
  }

  private HttpURLConnection getApplicationConnection() {
    return Objects.requireNonNull(applicationConnection.get());
  }

  private @Nullable HttpURLConnection getActiveConnection() {
    HttpURLConnection backup = backupConnection;
    return backup == null ? applicationConnection.get() : backup;
  }

  /**
   * The call spans several methods, so the stack trace decides: an exception from the connection
   * has the connection's frames above Weir's.
   */
  @Override
  protected boolean isApplicationException(Throwable unchecked) {
    for (StackTraceElement frame : unchecked.getStackTrace()) {
      if (frame.getClassName().startsWith("sun.net.www.protocol.")) {
        return true;
      }
      if (frame.getClassName().equals(Execution.class.getName())) {
        return false;
      }
    }
    return true;
  }

  @Override
  protected Object send(Attempt attempt, @Nullable URI origin, @Nullable ResponseRecorder recorder)
      throws IOException {
    if (attempt != currentAttempt) {
      beginAttempt(attempt, origin);
    }
    if (uploadFailure != null) {
      throw uploadFailure;
    }
    HttpURLConnection connection = Objects.requireNonNull(getActiveConnection());
    try (SocketTimeoutScope scope = new SocketTimeoutScope(connection, attempt, ownership)) {
      timeoutScope = scope;
      ConnectionResponse response = advanceToTargetPhase(connection, scope, attempt);
      if (response == null) {
        return UNFINISHED;
      }
      scope.applyBodyReadTimeout();
      if (recorder != null && cacheKeyAttributes != null) {
        cacheKeyAttributes.recordResponse(connection, response.responseView.getStatus(), recorder);
      }
      if (connection == backupConnection) {
        FallbackResponseInjector.copyResponse(getApplicationConnection(), connection);
      }
      return response;
    } finally {
      timeoutScope = null;
    }
  }

  private void beginAttempt(Attempt attempt, @Nullable URI origin) throws IOException {
    HttpURLConnection connection = getApplicationConnection();
    if (currentAttempt != null) {
      resetConnection(connection);
      ownership = new ConnectionOwnership();
    }
    isRetry = currentAttempt != null && origin == null;
    currentAttempt = attempt;
    mayHaveBeenSent = false;
    uploadFailure = null;
    if (origin != null) {
      connection =
          redirectToBackup(
              connection, new URL(buildBackupUrl(origin, url.getPath(), url.getQuery())));
    }
    if (connection.getURL().getProtocol().equals("https")) {
      attempt.setBlockingAbortAction(this::abortSocket);
    } else {
      attempt.setAbortAction(this::abortSocket);
    }
  }

  private HttpURLConnection redirectToBackup(HttpURLConnection connection, URL backup)
      throws IOException {
    HttpURLConnection targetConnection = connection;
    if (!backup.getProtocol().equals(url.getProtocol())) {
      targetConnection = FallbackResponseInjector.openBackupConnection(backup, connection);
      snapshot.restore(targetConnection);
      // This call never ends its phase, so the advice treats every method of the backup connection
      // as nested.
      callRegistry.put(targetConnection, new AdmissionOnlyCall(request));
      backupConnection = targetConnection;
    }
    ConnectionField.URL.set(targetConnection, backup);
    return targetConnection;
  }

  /** Returns null if the phase has completed and there is no response yet. */
  private @Nullable ConnectionResponse advanceToTargetPhase(
      HttpURLConnection connection, SocketTimeoutScope scope, Attempt attempt) throws IOException {
    scope.connect(isRetry);
    if (targetPhase == ConnectionPhase.CONNECT) {
      return null;
    }
    if (attempt.deadlineHeader != null && !mayHaveBeenSent) {
      MessageHeaderAccessor.ofRequest(connection)
          .set(attempt.deadlineHeader, attempt.formatDeadlineMillis());
    }
    try {
      if (targetPhase == ConnectionPhase.WRITE || bodyBuffer != null) {
        openOutput(connection);
      }
      if (targetPhase == ConnectionPhase.WRITE) {
        return null;
      }
      mayHaveBeenSent = true;
      connection.getInputStream();
      // A response from the application's cache has no status until getResponseCode is called.
      connection.getResponseCode();
      return new ConnectionResponse(
          Objects.requireNonNull(request.findResponseView(connection, null)), null);
    } catch (IOException e) {
      HttpResponseView responseView = request.findResponseView(connection, e);
      if (responseView == null) {
        throw e;
      }
      return new ConnectionResponse(responseView, e);
    }
  }

  private void openOutput(HttpURLConnection connection) throws IOException {
    mayHaveBeenSent |= streaming;
    OutputStream stream = connection.getOutputStream();
    if (!streaming) {
      bodyBuffer = bodyBuffer == null ? stream : bodyBuffer;
      ConnectionField.BUFFERED_OUTPUT.set(connection, bodyBuffer);
    }
    openedOutput = streaming ? stream : bodyBuffer;
  }

  /**
   * Returns and clears the stream that the last phase opened. It refers to its connection, so it
   * must not be retained here.
   */
  @Nullable OutputStream takeOutput() {
    OutputStream stream = openedOutput;
    openedOutput = null;
    return stream;
  }

  /**
   * Runs when the connection calls its own methods: to connect for each hop, and to read each
   * response's status.
   */
  @Nullable IOException onNestedCall(HttpURLConnection connection, ConnectionPhase nestedPhase) {
    SocketTimeoutScope scope = timeoutScope;
    if (nestedPhase == ConnectionPhase.READ
        && cacheKeyAttributes != null
        && ConnectionField.INPUT.get(connection) != null) {
      cacheKeyAttributes.recordCredentialUse(connection);
    }
    try {
      if (nestedPhase == ConnectionPhase.CONNECT && scope != null) {
        scope.clampTimeouts();
      }
      return null;
    } catch (SocketTimeoutException e) {
      return e;
    }
  }

  /**
   * Returns whether {@code failure} was caused by the socket rather than by application misuse. The
   * attempt then ends.
   */
  boolean recordIfUploadFailure(IOException failure) {
    boolean broken =
        (currentAttempt != null && currentAttempt.isStopped())
            || String.valueOf(failure.getMessage()).startsWith("Error writing");
    if (broken) {
      uploadFailure = failure;
    }
    return uploadFailure != null;
  }

  boolean isOverdue() {
    return currentAttempt != null && (currentAttempt.isStopped() || currentAttempt.isOverdue());
  }

  /** Resets the socket of an unfinished upload, and makes {@code failure} the attempt's result. */
  void abortUpload(IOException failure) {
    uploadFailure = failure;
    abortSocket();
  }

  private void abortSocket() {
    HttpURLConnection connection = getActiveConnection();
    if (connection != null) {
      SocketTimeoutScope.abortConnection(connection, ownership);
    }
  }

  /** Releases the attempt's resources and restores {@code connection} to its initial state. */
  void resetConnection(HttpURLConnection connection) {
    abortSocket();
    SocketTimeoutScope.closeBody(Objects.requireNonNull(getActiveConnection()));
    backupConnection = null;
    openedOutput = null;
    snapshot.restore(connection);
  }

  void cancel() {
    cancelled = true;
    HttpURLConnection backup = backupConnection;
    if (backup != null) {
      backup.disconnect();
    }
  }

  boolean hasBackupConnection() {
    return backupConnection != null;
  }

  @Override
  public boolean isCancelled() {
    return cancelled;
  }

  @Override
  public boolean isCancellable() {
    return true;
  }

  /** A GET with output enabled is sent as a POST. */
  @Override
  public boolean hasRequestBody() {
    return getApplicationConnection().getDoOutput() && !request.getMethod().equals("GET");
  }

  @Override
  public boolean isReplayable() {
    return !streaming;
  }

  @Override
  protected boolean wasNeverSent(Throwable thrown) {
    return !mayHaveBeenSent;
  }

  @Override
  public Object createResponse(StaticResponse response) {
    HttpURLConnection connection = getApplicationConnection();
    resetConnection(connection);
    FallbackResponseInjector.injectResponse(connection, response);
    return new ConnectionResponse(HttpResponseView.of(response.status, response.headers), null);
  }

  @Override
  public @Nullable Map<String, List<String>> getIdentityHeaders() {
    cacheKeyAttributes = new UrlConnectionCacheKeyAttributes(getApplicationConnection(), snapshot);
    return cacheKeyAttributes.initialAttributes;
  }

  @Override
  public String getUrl() {
    return url.toString();
  }

  @Override
  protected HttpResponseView toResponseView(Object response) {
    return ((ConnectionResponse) response).responseView;
  }

  @Override
  protected void discard(Object response) {
    // A client that parsed its response during an abort would cache its closed socket.
    if (currentAttempt != null && currentAttempt.isStopped()) {
      abortSocket();
    }
    SocketTimeoutScope.closeBody(Objects.requireNonNull(getActiveConnection()));
    resetConnection(getApplicationConnection());
  }
}
