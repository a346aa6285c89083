package dev.weir.redis;

import dev.weir.net.TlsSocketFactoryBuilder;
import dev.weir.rule.settings.RedisAddress;
import dev.weir.rule.settings.RedisAddress.Credentials;
import dev.weir.rule.settings.TlsSpec;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Proxy;
import java.net.Socket;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLSocket;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.Connection;
import redis.clients.jedis.HostAndPort;
import redis.clients.jedis.Protocol.Command;
import redis.clients.jedis.exceptions.JedisConnectionException;
import redis.clients.jedis.util.IOUtils;

/**
 * Opens connections. Jedis's pools and clients are not used: they connect on the caller's thread,
 * where no timeout bounds a DNS lookup, and they load JMX and a logger.
 */
final class RedisConnectionFactory {
  /** No call waits for this long. It only distinguishes a dead connection from a slow one. */
  private static final long SOCKET_TIMEOUT_MARGIN_MILLIS = 1000;

  private final RedisAddress address;
  private final LongSupplier timeoutNanos;

  RedisConnectionFactory(RedisAddress address, LongSupplier timeoutNanos) {
    this.address = address;
    this.timeoutNanos = timeoutNanos;
  }

  Connection connectToServer(HostAndPort node) {
    return connectAndAuthenticate(node, address.credentials, address.url.database);
  }

  Connection connectToSentinel(HostAndPort node) {
    return connectAndAuthenticate(node, address.sentinelCredentials, 0);
  }

  private Connection connectAndAuthenticate(
      HostAndPort node, @Nullable Credentials login, int database) {
    Connection connection = new Connection(() -> openSocket(node));
    try {
      connection.connect();
      if (login != null) {
        connection.sendCommand(
            Command.AUTH,
            login.user == null
                ? new String[] {login.password}
                : new String[] {login.user, login.password});
        connection.getOne();
      }
      if (database != 0) {
        connection.select(database);
      }
      return connection;
    } catch (RuntimeException e) {
      IOUtils.closeQuietly(connection);
      throw e;
    }
  }

  int getSocketTimeoutMillis() {
    return (int)
        (SOCKET_TIMEOUT_MARGIN_MILLIS + TimeUnit.NANOSECONDS.toMillis(timeoutNanos.getAsLong()));
  }

  private Socket openSocket(HostAndPort node) {
    Socket socket = new Socket(Proxy.NO_PROXY);
    try {
      socket.setTcpNoDelay(true);
      socket.setSoTimeout(getSocketTimeoutMillis());
      socket.connect(
          new InetSocketAddress(node.getHost(), node.getPort()), getSocketTimeoutMillis());
      return address.tls == null ? socket : upgradeToTls(socket, node, address.tls);
    } catch (IOException e) {
      IOUtils.closeQuietly(socket);
      throw new JedisConnectionException(e);
    }
  }

  private static Socket upgradeToTls(Socket plainSocket, HostAndPort node, TlsSpec tls)
      throws IOException {
    SSLSocket socket =
        (SSLSocket)
            new TlsSocketFactoryBuilder(tls.caFile, tls.keyStore, tls.keyStorePassword)
                .buildSocketFactory()
                .createSocket(plainSocket, node.getHost(), node.getPort(), true);
    SSLParameters parameters = socket.getSSLParameters();
    parameters.setEndpointIdentificationAlgorithm("HTTPS");
    socket.setSSLParameters(parameters);
    socket.startHandshake();
    return socket;
  }

  /** Returns a description of {@code failure} at {@code node} that is safe to log. */
  static String describeFailure(HostAndPort node, Throwable failure) {
    Throwable cause = failure.getCause();
    String message =
        cause == null
            ? String.valueOf(failure.getMessage())
            : cause.getClass().getSimpleName() + ": " + cause.getMessage();
    // A server that does not support AUTH echoes its arguments, including the password.
    return node + ": " + message.split(", with args", 2)[0];
  }
}
