package dev.weir.bench;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.SocketChannel;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.DoubleUnaryOperator;

/**
 * Sends requests with Poisson arrivals to a loopback port, regardless of response times. Latency is
 * measured from a request's scheduled time, so it includes any delay in the generator.
 */
final class OpenLoopGenerator {
  static final long TIMEOUT_NANOS = 2_000_000_000L;

  /** One request. Its {@code status} remains 0 if the client timed out. */
  static final class TimedRequest {
    final long scheduledNanos;
    int status;
    long latencyNanos;
    private SelectionKey key;
    private String response = "";

    private TimedRequest(long scheduledNanos) {
      this.scheduledNanos = scheduledNanos;
    }
  }

  private final InetSocketAddress serverAddress;
  private final byte[] requestBytes;
  private final Selector selector;
  private final Deque<SelectionKey> idleConnections = new ArrayDeque<>();
  private final ByteBuffer buffer = ByteBuffer.allocate(4096);
  private final long startNanos = System.nanoTime();

  private OpenLoopGenerator(int port, String path, Selector selector) {
    serverAddress = new InetSocketAddress(InetAddress.getLoopbackAddress(), port);
    requestBytes = KeepAliveConnection.encodeRequest("GET " + path);
    this.selector = selector;
  }

  /** Runs the load. {@code rate} maps the seconds since the start to requests per second. */
  static List<TimedRequest> run(
      int port, String path, int durationSeconds, DoubleUnaryOperator rate) throws IOException {
    List<TimedRequest> requests = new ArrayList<>();
    SplittableRandom random = new SplittableRandom(1);
    for (double arrivalSeconds = 0;
        arrivalSeconds < durationSeconds;
        arrivalSeconds += random.nextExponential() / rate.applyAsDouble(arrivalSeconds)) {
      requests.add(new TimedRequest((long) (arrivalSeconds * 1e9)));
    }
    try (Selector selector = Selector.open()) {
      new OpenLoopGenerator(port, path, selector).sendAll(requests);
      for (SelectionKey key : selector.keys()) {
        key.channel().close();
      }
    }
    return requests;
  }

  private void sendAll(List<TimedRequest> requests) throws IOException {
    int sentCount = 0;
    int completedCount = 0;
    while (completedCount < requests.size()) {
      long elapsedNanos = System.nanoTime() - startNanos;
      while (sentCount < requests.size()
          && requests.get(sentCount).scheduledNanos <= elapsedNanos) {
        send(requests.get(sentCount++));
      }
      for (; completedCount < sentCount; completedCount++) {
        TimedRequest oldest = requests.get(completedCount);
        if (oldest.status == 0 && elapsedNanos - oldest.scheduledNanos < TIMEOUT_NANOS) {
          break;
        } else if (oldest.status == 0) {
          oldest.key.channel().close();
        }
      }
      selector.select(1);
      for (SelectionKey key : selector.selectedKeys()) {
        try {
          handleReadyKey(key);
        } catch (IOException e) {
          // The server reset the connection.
          key.channel().close();
        }
      }
      selector.selectedKeys().clear();
    }
  }

  private void send(TimedRequest request) throws IOException {
    idleConnections.removeIf(key -> !key.isValid());
    request.key = idleConnections.poll();
    if (request.key == null) {
      SocketChannel channel = SocketChannel.open();
      channel.configureBlocking(false);
      request.key = channel.register(selector, SelectionKey.OP_CONNECT);
      if (!channel.connect(serverAddress)) {
        request.key.attach(request);
        return;
      }
    }
    request.key.attach(request);
    request.key.interestOps(SelectionKey.OP_WRITE);
  }

  private void handleReadyKey(SelectionKey key) throws IOException {
    SocketChannel channel = (SocketChannel) key.channel();
    TimedRequest request = (TimedRequest) key.attachment();
    if (!key.isReadable()) {
      channel.finishConnect();
      channel.write(ByteBuffer.wrap(requestBytes));
      key.interestOps(SelectionKey.OP_READ);
    } else if (channel.read(buffer.clear()) < 0) {
      channel.close();
    } else {
      request.response += new String(buffer.array(), 0, buffer.position(), ISO_8859_1);
      if (KeepAliveConnection.isComplete(request.response)) {
        request.status = Integer.parseInt(request.response, 9, 12, 10);
        request.latencyNanos = System.nanoTime() - startNanos - request.scheduledNanos;
        if (request.response.contains("Connection: close")) {
          channel.close();
        } else {
          idleConnections.push(key);
        }
      }
    }
  }
}
