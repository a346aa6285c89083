package dev.weir.harness;

import static dev.weir.harness.LoadGenerator.runInBackground;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;

/** A loopback TCP proxy between the app and a server that can simulate network failures. */
@SuppressWarnings("FutureReturnValueIgnored") // Each task ends with its socket's exception.
public final class TcpProxy implements AutoCloseable {
  private static final InetAddress LOOPBACK = InetAddress.getLoopbackAddress();

  private final ServerSocket listener = new ServerSocket(0, 100, LOOPBACK);
  private final Set<Socket> clients = ConcurrentHashMap.newKeySet();
  private final AtomicInteger acceptedCount = new AtomicInteger();
  private final AtomicInteger remainingDropCount = new AtomicInteger();
  private volatile boolean discardingTraffic;
  private volatile CountDownLatch resumeLatch = new CountDownLatch(0);

  public TcpProxy(int serverPort) throws IOException {
    runInBackground(() -> {
      while (true) {
        Socket client = listener.accept();
        acceptedCount.incrementAndGet();
        clients.add(client);
        runInBackground(() -> proxyConnection(client, serverPort));
      }
    });
  }

  public int getPort() {
    return listener.getLocalPort();
  }

  public int getAcceptedCount() {
    return acceptedCount.get();
  }

  public int getOpenConnectionCount() {
    return clients.size();
  }

  /** Discards all further bytes, on existing and new connections. */
  public void discardTraffic() {
    discardingTraffic = true;
  }

  /**
   * Blocks each new connection until {@link #resumeNewConnections}. A statement cancel request uses
   * a new connection.
   */
  public void pauseNewConnections() {
    resumeLatch = new CountDownLatch(1);
  }

  public void resumeNewConnections() {
    resumeLatch.countDown();
  }

  /** Closes the next {@code connectionCount} connections as soon as they are accepted. */
  public void dropNextConnections(int connectionCount) {
    remainingDropCount.set(connectionCount);
  }

  private Void proxyConnection(Socket client, int serverPort)
      throws IOException, InterruptedException {
    try (client) {
      if (remainingDropCount.getAndDecrement() > 0) {
        return null;
      }
      resumeLatch.await();
      try (Socket server = new Socket(LOOPBACK, serverPort)) {
        runInBackground(() -> forwardBytes(server, client));
        return forwardBytes(client, server);
      }
    } finally {
      clients.remove(client);
    }
  }

  private Void forwardBytes(Socket source, Socket destination) throws IOException {
    try (destination) {
      destination.setTcpNoDelay(true);
      byte[] buffer = new byte[8192];
      for (int length; (length = source.getInputStream().read(buffer)) >= 0; ) {
        if (!discardingTraffic) {
          destination.getOutputStream().write(buffer, 0, length);
        }
      }
      return null;
    }
  }

  /** Closes all client connections and stops discarding traffic. */
  public void reset() throws IOException {
    for (Socket client : clients) {
      client.close();
    }
    discardingTraffic = false;
  }

  @Override
  public void close() throws IOException {
    listener.close();
    reset();
    resumeNewConnections();
  }
}
