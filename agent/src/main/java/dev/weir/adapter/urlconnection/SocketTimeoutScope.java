package dev.weir.adapter.urlconnection;

import static dev.weir.adapter.spi.ReflectionUtils.invokeMethod;
import static dev.weir.adapter.spi.ReflectionUtils.requireMethod;

import dev.weir.adapter.spi.ReflectionUtils;
import dev.weir.adapter.spi.http.ConnectionOwnership;
import dev.weir.adapter.spi.http.ReadTimeoutInputStream;
import dev.weir.engine.execution.Attempt;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.net.HttpURLConnection;
import java.net.Socket;
import java.net.SocketTimeoutException;
import org.jspecify.annotations.Nullable;

/**
 * Controls a connection's socket and timeouts during one phase. Closing it restores the
 * application's timeouts.
 */
final class SocketTimeoutScope implements AutoCloseable {
  private static final Class<?> HTTP_CLIENT_TYPE = ConnectionField.CLIENT.field.getType();
  private static final Field SOCKET =
      ReflectionUtils.requireField(
          ReflectionUtils.requireClass("sun.net.NetworkClient", null), "serverSocket");
  private static final Field REMAINING_USES =
      ReflectionUtils.requireField(HTTP_CLIENT_TYPE, "keepAliveConnections");
  private static final Field IS_RESERVED = ReflectionUtils.requireField(HTTP_CLIENT_TYPE, "reuse");
  private static final Method SET_READ_TIMEOUT =
      requireMethod(HTTP_CLIENT_TYPE, "setReadTimeout", int.class);
  private static final Method SET_CONNECT_TIMEOUT =
      requireMethod(HTTP_CLIENT_TYPE, "setConnectTimeout", int.class);
  private static final Method SET_DO_NOT_RETRY =
      requireMethod(HTTP_CLIENT_TYPE, "setDoNotRetry", boolean.class);
  private static final Method CLOSE_SERVER = requireMethod(HTTP_CLIENT_TYPE, "closeServer");

  private static final int DEFAULT_CONNECT_MILLIS =
      Integer.getInteger("sun.net.client.defaultConnectTimeout", 0);
  private static final int DEFAULT_READ_MILLIS =
      Integer.getInteger("sun.net.client.defaultReadTimeout", 0);

  /**
   * A socket timeout may expire slightly early, and would then be mistaken for the application's
   * timeout.
   */
  private static final int SLACK_MILLIS = 2;

  private static final ThreadLocal<@Nullable SocketTimeoutScope> CURRENT = new ThreadLocal<>();

  private final HttpURLConnection connection;
  private final Attempt attempt;
  private final ConnectionOwnership ownership;

  /**
   * The scope of an enclosing phase on this thread, for example when an authenticator makes a call.
   */
  private final @Nullable SocketTimeoutScope outerScope;

  /** The timeouts as the application set them, or -1. */
  private final int originalConnectMillis;

  private final int originalReadMillis;
  private @Nullable Object firstClient;

  SocketTimeoutScope(HttpURLConnection connection, Attempt attempt, ConnectionOwnership ownership) {
    this.ownership = ownership;
    this.connection = connection;
    this.attempt = attempt;
    originalConnectMillis = (Integer) ConnectionField.CONNECT_TIMEOUT.getRequired(connection);
    originalReadMillis = (Integer) ConnectionField.READ_TIMEOUT.getRequired(connection);
    outerScope = CURRENT.get();
    CURRENT.set(this);
  }

  /** Returns the scope of the phase that this thread is running, or null. */
  static @Nullable SocketTimeoutScope getCurrent() {
    return CURRENT.get();
  }

  /**
   * Runs before {@code client} enters the keep-alive cache. Within a phase that happens for an
   * empty body, and for one that the JDK buffers. After an abort, the client is closed instead.
   */
  void releaseClient(Object client) {
    // A reserved client stays with its connection for the next round of authentication.
    if (client != ConnectionField.CLIENT.get(connection)
        || Boolean.TRUE.equals(ReflectionUtils.readField(IS_RESERVED, client))) {
      return;
    }
    if (!ownership.tryRelease(client)) {
      ReflectionUtils.writeField(REMAINING_USES, client, 0);
    } else if (attempt.timeoutNanos > 0) {
      invokeMethod(SET_CONNECT_TIMEOUT, client, originalConnectMillis);
    }
  }

  /**
   * Called before each hop: until there is a socket to close, only the connection's timeouts limit
   * the attempt.
   */
  void clampTimeouts() throws SocketTimeoutException {
    if (attempt.isStopped() || attempt.isOverdue()) {
      throw new SocketTimeoutException("the attempt timed out");
    }
    if (attempt.timeoutNanos > 0) {
      connection.setConnectTimeout(
          clampTimeoutMillis(originalConnectMillis, DEFAULT_CONNECT_MILLIS));
      connection.setReadTimeout(clampTimeoutMillis(originalReadMillis, DEFAULT_READ_MILLIS));
    }
  }

  private int clampTimeoutMillis(int configuredMillis, int defaultMillis) {
    int effectiveMillis = configuredMillis < 0 ? defaultMillis : configuredMillis;
    int clampedMillis = attempt.clampTimeoutMillis(effectiveMillis);
    // The only limit was the timeout of a method that has returned since.
    if (clampedMillis <= 0) {
      return 0;
    }
    long timeoutMillis = (long) clampedMillis + SLACK_MILLIS;
    return (int) Math.min(timeoutMillis, effectiveMillis > 0 ? effectiveMillis : Integer.MAX_VALUE);
  }

  /** Connects. If {@code isRetry}, disables the client's built-in retry of a failed request. */
  void connect(boolean isRetry) throws IOException {
    clampTimeouts();
    connection.connect();
    clampTimeouts();
    Object client = ConnectionField.CLIENT.get(connection);
    if (client != null && attempt.timeoutNanos > 0) {
      firstClient = client;
      invokeMethod(SET_READ_TIMEOUT, client, connection.getReadTimeout());
      invokeMethod(SET_CONNECT_TIMEOUT, client, connection.getConnectTimeout());
    }
    if (client != null && isRetry) {
      invokeMethod(SET_DO_NOT_RETRY, client, true);
    }
  }

  /**
   * Replaces the attempt's timeout, which ends with the response head, with a timeout for each read
   * of the body.
   */
  void applyBodyReadTimeout() {
    Object client = ConnectionField.CLIENT.get(connection);
    if (client == null || attempt.timeoutNanos == 0 || !ownership.isOwned(client)) {
      return;
    }
    int effectiveMillis = originalReadMillis < 0 ? DEFAULT_READ_MILLIS : originalReadMillis;
    int readTimeoutMillis = attempt.clampReadTimeoutMillis(effectiveMillis);
    invokeMethod(SET_READ_TIMEOUT, client, readTimeoutMillis);
    InputStream body = (InputStream) ConnectionField.INPUT.get(connection);
    if (readTimeoutMillis != effectiveMillis && body != null) {
      ConnectionField.INPUT.set(
          connection, new ReadTimeoutInputStream(body, () -> abortAfterReadTimeout(client, body)));
    }
  }

  @Override
  public void close() {
    CURRENT.set(outerScope);
    if (attempt.timeoutNanos == 0) {
      return;
    }
    ConnectionField.CONNECT_TIMEOUT.set(connection, originalConnectMillis);
    ConnectionField.READ_TIMEOUT.set(connection, originalReadMillis);
    // A pooled client reconnects with the timeout that it has.
    for (Object client : new Object[] {firstClient, ConnectionField.CLIENT.get(connection)}) {
      if (client != null && ownership.isOwned(client)) {
        invokeMethod(SET_CONNECT_TIMEOUT, client, originalConnectMillis);
      }
    }
  }

  /**
   * Closes the socket, from any thread. The connection and its client would each resend the request
   * on a new socket, so both are marked as having retried already.
   */
  static void abortConnection(HttpURLConnection connection, ConnectionOwnership ownership) {
    ConnectionField.FAILED_ONCE.set(connection, true);
    ownership.markAborted();
    // The connection may still refer to a client that it has released.
    Object client = ConnectionField.CLIENT.get(connection);
    if (client != null && ownership.isOwned(client)) {
      abortClient(client);
    }
  }

  private static void abortClient(Object client) {
    invokeMethod(SET_DO_NOT_RETRY, client, true);
    Socket socket = (Socket) ReflectionUtils.readField(SOCKET, client);
    try {
      if (socket != null) {
        // Otherwise close waits for unsent data, and under TLS for the peer's close_notify.
        socket.setSoLinger(true, 0);
        socket.setSoTimeout(1);
        TlsSocketAborter.abortWrites(socket);
      }
    } catch (IOException e) {
      // The socket is already closed. The client must still be closed, so that it is not pooled.
    } finally {
      invokeMethod(CLOSE_SERVER, client);
    }
  }

  /** Closes a response's body, which pools its socket if it can. */
  static void closeBody(HttpURLConnection connection) {
    closeQuietly((Closeable) ConnectionField.INPUT.get(connection));
    closeQuietly((Closeable) ConnectionField.CACHED_INPUT.get(connection));
  }

  private static void closeQuietly(@Nullable Closeable body) {
    try {
      if (body != null) {
        body.close();
      }
    } catch (IOException e) {
      // The stream has already failed, and the rest of the body is not needed.
    }
  }

  /** After a read times out, the client would go on draining the socket for its pool. */
  private static void abortAfterReadTimeout(Object client, InputStream body) {
    abortClient(client);
    closeQuietly(body);
  }
}
