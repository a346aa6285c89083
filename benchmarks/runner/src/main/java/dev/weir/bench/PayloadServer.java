package dev.weir.bench;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/**
 * Responds to each {@link Payload}'s GET with one write. A slower server would hide Weir's
 * overhead.
 */
final class PayloadServer implements AutoCloseable {
  private final ServerSocket listener = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
  private final ExecutorService executor = Executors.newCachedThreadPool();
  private final Map<String, byte[]> responses = new HashMap<>();

  PayloadServer() throws IOException {
    for (Payload payload : Payload.values()) {
      var response =
          new StringBuilder("HTTP/1.1 200 OK\r\nContent-Length: " + payload.bodyBytes + "\r\n");
      payload
          .createHeaders()
          .forEach((name, value) -> response.append(name + ": " + value + "\r\n"));
      response.append("\r\n").append("x".repeat(payload.bodyBytes));
      responses.put(payload.getPath(), response.toString().getBytes(US_ASCII));
    }
    executor.execute(this::acceptConnections);
  }

  String getOrigin() {
    return BenchmarkFiles.toLoopbackUrl(listener.getLocalPort(), "").toString();
  }

  private void acceptConnections() {
    try {
      while (true) {
        Socket socket = listener.accept();
        executor.execute(() -> serveConnection(socket));
      }
    } catch (IOException e) {
      // The suite has closed the listener.
    }
  }

  private void serveConnection(Socket socket) {
    try (socket) {
      socket.setTcpNoDelay(true);
      byte[] buffer = new byte[1 << 14];
      String requestHead = "";
      for (int bytesRead; (bytesRead = socket.getInputStream().read(buffer)) >= 0; ) {
        requestHead += new String(buffer, 0, bytesRead, US_ASCII);
        if (requestHead.endsWith("\r\n\r\n")) {
          socket.getOutputStream().write(responses.get(requestHead.split(" ", 3)[1]));
          requestHead = "";
        }
      }
    } catch (IOException e) {
      // The client JVM has exited.
    }
  }

  @Override
  public void close() throws IOException {
    listener.close();
    executor.shutdown();
  }
}
