package dev.weir.bench;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;

/** A single-threaded loopback server that discards all input and never responds. */
final class UnresponsiveServer implements AutoCloseable {
  private final ServerSocketChannel server = ServerSocketChannel.open();
  private final Selector selector = Selector.open();
  private final ByteBuffer discardBuffer = ByteBuffer.allocateDirect(4096);

  UnresponsiveServer() throws IOException {
    server.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 4096);
    server.configureBlocking(false).register(selector, SelectionKey.OP_ACCEPT);
    Thread thread = new Thread(this::runSelectorLoop);
    thread.setDaemon(true);
    thread.start();
  }

  int getPort() {
    return server.socket().getLocalPort();
  }

  private void runSelectorLoop() {
    try (selector) {
      while (server.isOpen()) {
        selector.select(this::handleKey);
      }
      for (SelectionKey key : selector.keys()) {
        key.channel().close();
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private void handleKey(SelectionKey key) {
    try {
      if (!(key.channel() instanceof SocketChannel client)) {
        // Closing with a reset keeps the client's port from spending a minute in TIME_WAIT.
        server
            .accept()
            .setOption(StandardSocketOptions.SO_LINGER, 0)
            .configureBlocking(false)
            .register(selector, SelectionKey.OP_READ);
      } else if (isDisconnected(client)) {
        client.close();
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private boolean isDisconnected(SocketChannel client) {
    try {
      return client.read(discardBuffer.clear()) < 0;
    } catch (IOException e) {
      // The client reset the connection.
      return true;
    }
  }

  @Override
  public void close() throws IOException {
    server.close();
    selector.wakeup();
  }
}
