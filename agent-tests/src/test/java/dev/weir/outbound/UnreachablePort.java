package dev.weir.outbound;

import java.io.Closeable;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.List;

/** A loopback port to which connecting fails or hangs. */
record UnreachablePort(int port, List<Closeable> sockets) implements AutoCloseable {
  /** Returns a port that is bound, so that no other process takes it, but not listening. */
  static UnreachablePort createNotListening() throws IOException {
    Socket socket = new Socket();
    socket.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
    return new UnreachablePort(socket.getLocalPort(), List.of(socket));
  }

  /** Returns a port whose accept backlog is full, so that connecting to it hangs. */
  static UnreachablePort createWithFullBacklog() throws IOException {
    var listener = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
    int port = listener.getLocalPort();
    InetAddress address = listener.getInetAddress();
    return new UnreachablePort(
        port, List.of(new Socket(address, port), new Socket(address, port), listener));
  }

  @Override
  public void close() throws IOException {
    for (Closeable socket : sockets) {
      socket.close();
    }
  }
}
