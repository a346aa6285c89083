package dev.weir.transfer;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;

/** Accepts TCP connections on loopback and handles each on its own virtual thread. */
final class LoopbackServer implements AutoCloseable {
  interface Handler {
    /** The server closes {@code socket} when this returns or throws. */
    void handleConnection(Socket socket) throws IOException, InterruptedException;
  }

  private final ServerSocket serverSocket =
      new ServerSocket(0, 200, InetAddress.getLoopbackAddress());

  LoopbackServer(Handler handler) throws IOException {
    Thread.startVirtualThread(() -> acceptConnections(handler));
  }

  int getPort() {
    return serverSocket.getLocalPort();
  }

  private void acceptConnections(Handler handler) {
    try {
      while (true) {
        Socket socket = serverSocket.accept();
        Thread.startVirtualThread(() -> runHandler(handler, socket));
      }
    } catch (IOException e) {
      if (!serverSocket.isClosed()) {
        throw new UncheckedIOException(e);
      }
    }
  }

  static void runHandler(Handler handler, Socket socket) {
    try (socket) {
      socket.setTcpNoDelay(true);
      handler.handleConnection(socket);
    } catch (IOException | InterruptedException _) {
      // Clients disconnect at any point when their calls time out.
    }
  }

  @Override
  public void close() throws IOException {
    serverSocket.close();
  }
}
