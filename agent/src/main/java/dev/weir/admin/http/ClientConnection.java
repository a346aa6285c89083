package dev.weir.admin.http;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.SocketChannel;
import org.jspecify.annotations.Nullable;

/**
 * A non-blocking client connection to the admin port. Reads one request, sends the response, and
 * closes.
 */
final class ClientConnection {
  private static final int MAX_REQUEST_HEAD_BYTES = 32 * 1024;

  /**
   * The JDK copies the whole buffer passed to a write into direct memory, which is shared with the
   * application.
   */
  private static final int MAX_WRITE_BYTES = 64 * 1024;

  final long openedNanos = System.nanoTime();

  private final SocketChannel channel;
  private final ByteBuffer requestHead = ByteBuffer.allocate(MAX_REQUEST_HEAD_BYTES);
  private boolean hasResponse;
  private byte @Nullable [] pendingResponse;
  private int sentBytes;

  ClientConnection(SocketChannel channel) {
    this.channel = channel;
  }

  boolean hasPendingResponse() {
    return pendingResponse != null;
  }

  /**
   * Performs the I/O that is possible without blocking. Returns false if the connection can be
   * closed.
   */
  boolean processIo(SelectionKey key, RequestDispatcher dispatcher) throws IOException {
    if (hasResponse && pendingResponse == null) {
      // Closing with unread input would reset the connection, and the client could lose the
      // response.
      return channel.read(ByteBuffer.wrap(requestHead.array())) >= 0;
    }
    if (!hasResponse) {
      int startIndex = requestHead.position();
      if (channel.read(requestHead) < 0) {
        return false;
      }
      if (containsEndOfHead(startIndex)) {
        pendingResponse = dispatcher.handleRequest(requestHead.array(), requestHead.position());
      } else if (!requestHead.hasRemaining()) {
        pendingResponse =
            AdminResponse.ofText(431, "The request's headers are too long.\n").toBytes(true);
      }
    }
    if (pendingResponse != null) {
      hasResponse = true;
      writeResponse(key, pendingResponse);
    }
    return true;
  }

  private boolean containsEndOfHead(int startIndex) {
    for (int i = Math.max(2, startIndex); i < requestHead.position(); i++) {
      if (requestHead.get(i) == '\n'
          && requestHead.get(requestHead.get(i - 1) == '\r' ? i - 2 : i - 1) == '\n') {
        return true;
      }
    }
    return false;
  }

  private void writeResponse(SelectionKey key, byte[] response) throws IOException {
    sentBytes +=
        channel.write(
            ByteBuffer.wrap(
                response, sentBytes, Math.min(MAX_WRITE_BYTES, response.length - sentBytes)));
    key.interestOps(sentBytes < response.length ? SelectionKey.OP_WRITE : SelectionKey.OP_READ);
    if (sentBytes == response.length) {
      pendingResponse = null;
      channel.shutdownOutput();
    }
  }

  void close() {
    try {
      channel.close();
    } catch (IOException e) {
      // The connection is discarded whether or not close succeeds.
    }
  }
}
