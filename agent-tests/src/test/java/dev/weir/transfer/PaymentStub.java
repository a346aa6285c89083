package dev.weir.transfer;

import static java.nio.charset.StandardCharsets.US_ASCII;

import com.example.fixture.transfer.StubBehavior;
import com.example.fixture.transfer.StubBehavior.Failure;
import java.io.BufferedReader;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.Socket;
import java.net.URI;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * A payment service and its backup, with shared state. A request's path names its step and its
 * query is the {@link StubBehavior}. A charge is applied on receipt, even if the client then times
 * out. The stub never closes an idle connection, which would cause unscripted failures.
 */
final class PaymentStub implements AutoCloseable {
  private static final String PATH_PREFIX = "/payments/";
  private static final String CONTENT_LENGTH = "content-length:";

  private final Map<String, Integer> requestCounts = new ConcurrentHashMap<>();
  private final Map<String, Long> chargedAmounts = new ConcurrentHashMap<>();
  private final LoopbackServer primary = new LoopbackServer(this::serveRequests);
  private final LoopbackServer backup = new LoopbackServer(this::serveRequests);

  PaymentStub() throws IOException {}

  int getPort() {
    return primary.getPort();
  }

  int getBackupPort() {
    return backup.getPort();
  }

  /** Returns the total that each step has charged, by step identifier. */
  Map<String, Long> getChargedAmounts() {
    return Map.copyOf(chargedAmounts);
  }

  private void serveRequests(Socket socket) throws IOException, InterruptedException {
    var reader = new BufferedReader(new InputStreamReader(socket.getInputStream(), US_ASCII));
    while (true) {
      String[] requestLine = readLine(reader).split(" ", -1);
      String body = readHeadersAndBody(reader);
      URI uri = URI.create(requestLine[1]);
      String stepId = uri.getPath().substring(PATH_PREFIX.length());
      StubBehavior behavior = StubBehavior.parse(uri.getQuery());
      int requestCount = requestCounts.merge(stepId, 1, Integer::sum);
      Failure failure = requestCount <= behavior.failureCount() ? behavior.failure() : Failure.NONE;
      if (!requestLine[0].equals("GET") && failure != Failure.UNAVAILABLE) {
        chargedAmounts.merge(stepId, body.isEmpty() ? 0 : Long.parseLong(body), Long::sum);
      }
      Thread.sleep(behavior.delayMillis());
      if (failure == Failure.LOST_RESPONSE) {
        return;
      }
      String status = failure == Failure.NONE ? "200 OK" : "503 Service Unavailable";
      String response = "HTTP/1.1 " + status + "\r\nContent-Length: 0\r\n\r\n";
      socket.getOutputStream().write(response.getBytes(US_ASCII));
    }
  }

  private static String readHeadersAndBody(BufferedReader reader) throws IOException {
    int contentLength = 0;
    for (String header = readLine(reader); !header.isEmpty(); header = readLine(reader)) {
      if (header.toLowerCase(Locale.ROOT).startsWith(CONTENT_LENGTH)) {
        contentLength = Integer.parseInt(header.substring(CONTENT_LENGTH.length()).strip());
      }
    }
    var body = new StringBuilder();
    while (body.length() < contentLength) {
      int character = reader.read();
      if (character < 0) {
        throw new EOFException("body ended before Content-Length " + contentLength);
      }
      body.append((char) character);
    }
    return body.toString();
  }

  private static String readLine(BufferedReader reader) throws IOException {
    String line = reader.readLine();
    if (line == null) {
      throw new EOFException("client closed the connection");
    }
    return line;
  }

  @Override
  public void close() throws IOException {
    primary.close();
    backup.close();
  }
}
