package dev.weir.admin.http;

import dev.weir.event.AgentLogger;
import dev.weir.rule.settings.AdminSpec;
import dev.weir.time.PeriodicThread;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;

/**
 * Serves the admin port with one thread and bounded memory, however clients behave: when a limit is
 * exceeded, the oldest connection is closed. The JDK's HTTP server is not used because it would
 * initialize {@code java.util.logging}, and because Weir instruments it.
 */
public final class AdminHttpServer {
  static final int MAX_CONNECTIONS = 32;
  static final int MAX_PENDING_RESPONSES = 4;
  private static final long CONNECTION_TIMEOUT_NANOS = TimeUnit.SECONDS.toNanos(15);
  private static final long POLL_INTERVAL_MILLIS = 1000;

  private final String host;
  private final int port;

  /**
   * During a restart the previous JVM may still hold the port, so binding is retried until it
   * succeeds.
   */
  private final PeriodicThread listenerThread =
      new PeriodicThread("admin", POLL_INTERVAL_MILLIS, this::bindAndServe);

  /** Ordered oldest first. */
  private final List<ClientConnection> connections = new ArrayList<>();

  private volatile RequestDispatcher dispatcher;
  private boolean isFailureLogged;

  public AdminHttpServer(AdminSpec spec, RequestDispatcher dispatcher) {
    host = spec.host;
    port = spec.port;
    this.dispatcher = dispatcher;
  }

  public boolean hasAddress(AdminSpec spec) {
    return host.equals(spec.host) && port == spec.port;
  }

  public void setDispatcher(RequestDispatcher newDispatcher) {
    dispatcher = newDispatcher;
  }

  public void start() {
    listenerThread.start();
  }

  /**
   * Waits up to {@link #POLL_INTERVAL_MILLIS} for the port to be released. The thread may be
   * blocked in a DNS lookup.
   */
  public void close() {
    listenerThread.stop();
    listenerThread.awaitTermination(POLL_INTERVAL_MILLIS);
  }

  private void bindAndServe() {
    try (Selector selector = Selector.open();
        ServerSocketChannel server = ServerSocketChannel.open()) {
      server.bind(new InetSocketAddress(InetAddress.getByName(host), port));
      server.configureBlocking(false).register(selector, SelectionKey.OP_ACCEPT);
      AgentLogger.info(
          "admin page at http://" + formatAddress(server.socket().getLocalPort()) + "/");
      isFailureLogged = false;
      while (!Thread.currentThread().isInterrupted()) {
        processSelectedKeys(selector, server);
      }
    } catch (IOException e) {
      if (!isFailureLogged && !Thread.currentThread().isInterrupted()) {
        AgentLogger.warn(
            ("admin cannot listen on " + formatAddress(port) + ": " + e.getMessage())
                + "; the rules are in force, and Weir keeps retrying");
      }
      isFailureLogged = true;
    } finally {
      while (!connections.isEmpty()) {
        closeConnection(connections.get(0));
      }
    }
  }

  private String formatAddress(int portNumber) {
    return (host.contains(":") ? "[" + host + "]" : host) + ":" + portNumber;
  }

  private void processSelectedKeys(Selector selector, ServerSocketChannel server)
      throws IOException {
    selector.select(POLL_INTERVAL_MILLIS);
    for (SelectionKey key : selector.selectedKeys()) {
      if (key.channel() == server) {
        acceptConnection(selector, server);
      } else if (key.isValid()) {
        processConnection(key, (ClientConnection) key.attachment());
      }
    }
    selector.selectedKeys().clear();
    while (!connections.isEmpty()
        && System.nanoTime() - connections.get(0).openedNanos > CONNECTION_TIMEOUT_NANOS) {
      closeConnection(connections.get(0));
    }
  }

  private void acceptConnection(Selector selector, ServerSocketChannel server) throws IOException {
    SocketChannel channel = server.accept();
    if (channel != null) {
      if (connections.size() == MAX_CONNECTIONS) {
        closeConnection(connections.get(0));
      }
      ClientConnection connection = new ClientConnection(channel);
      connections.add(connection);
      channel.configureBlocking(false).register(selector, SelectionKey.OP_READ, connection);
    }
  }

  private void processConnection(SelectionKey key, ClientConnection connection) {
    try {
      if (!connection.processIo(key, dispatcher)) {
        closeConnection(connection);
      }
    } catch (IOException e) {
      // The client has disconnected.
      closeConnection(connection);
    }
    int pendingResponseCount = 0;
    for (int i = connections.size() - 1; i >= 0; i--) {
      if (connections.get(i).hasPendingResponse()
          && ++pendingResponseCount > MAX_PENDING_RESPONSES) {
        closeConnection(connections.get(i));
      }
    }
  }

  private void closeConnection(ClientConnection connection) {
    connections.remove(connection);
    connection.close();
  }
}
