package dev.weir.outbound;

import static dev.weir.harness.LoadGenerator.runInBackground;

import com.example.fixture.BlockingLatch;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import javax.net.ssl.SSLSocket;

/**
 * An HTTP server in the test's JVM. It uses raw sockets so that it can detect a client disconnect.
 * It responds to {@code /script...} with the stubbed responses, to {@code /status/N} with status N,
 * to {@code /hold} once the latch is released, and to anything else with 200.
 */
@SuppressWarnings("FutureReturnValueIgnored") // Each thread ends when its socket is closed.
public final class StubServer implements AutoCloseable {
  /** A path for which the server does not read the request body until the latch is released. */
  static final String UNREAD_BODY_PATH = "/deaf";

  private final ServerSocket listener = new ServerSocket(0, 200, InetAddress.getLoopbackAddress());
  private final Set<Socket> sockets = ConcurrentHashMap.newKeySet();
  private final AtomicInteger inFlightCount = new AtomicInteger();
  private final List<RecordedRequest> recordedRequests = new ArrayList<>();
  private final BlockingLatch latch;
  private final boolean tls;
  private List<StubResponse> stubbedResponses = List.of(StubResponse.OK);

  public StubServer(BlockingLatch latch, boolean tls) throws IOException {
    this.latch = latch;
    this.tls = tls;
    runInBackground(this::acceptConnections);
  }

  public String getUrl(String path) {
    return (tls ? "https" : "http") + "://127.0.0.1:" + listener.getLocalPort() + path;
  }

  /**
   * Sets the responses for {@code /script}, clears the recorded requests and returns the URL. The
   * last response is repeated.
   */
  public synchronized String stubResponses(StubResponse... responses) {
    stubbedResponses = List.of(responses);
    recordedRequests.clear();
    return getUrl("/script");
  }

  /** Returns the requests to {@code /script} since the last {@link #stubResponses}. */
  synchronized List<RecordedRequest> getRequests() {
    return List.copyOf(recordedRequests);
  }

  /**
   * Returns the number of responses in progress. A hanging response ends when the client closes its
   * socket.
   */
  int getInFlightCount() {
    return inFlightCount.get();
  }

  int getOpenConnectionCount() {
    return sockets.size();
  }

  @Override
  public void close() throws IOException {
    listener.close();
    for (Socket socket : sockets) {
      socket.close();
    }
  }

  private Void acceptConnections() throws IOException {
    while (true) {
      Socket socket = listener.accept();
      sockets.add(socket);
      runInBackground(() -> handleConnection(socket));
    }
  }

  private Void handleConnection(Socket plainSocket) throws IOException {
    try (plainSocket;
        Socket socket = tls ? wrapWithTls(plainSocket) : plainSocket) {
      plainSocket.setTcpNoDelay(true);
      var in = new BufferedInputStream(socket.getInputStream());
      while (true) {
        RecordedRequest request = RecordedRequest.parse(in, this::blockBeforeBodyIfRequested);
        inFlightCount.incrementAndGet();
        try {
          selectResponse(request).respond(request, socket);
        } finally {
          inFlightCount.decrementAndGet();
        }
      }
    } finally {
      sockets.remove(plainSocket);
    }
  }

  private void blockBeforeBodyIfRequested(String target) {
    if (target.equals(UNREAD_BODY_PATH)) {
      latch.recordBlockingEntry().join();
    }
  }

  private static Socket wrapWithTls(Socket plainSocket) throws IOException {
    var socket =
        (SSLSocket)
            TestCertificate.SERVER_CONTEXT.getSocketFactory().createSocket(plainSocket, null, true);
    socket.setUseClientMode(false);
    return socket;
  }

  private StubResponse selectResponse(RecordedRequest request) {
    String target = request.target();
    if (target.equals("/hold")) {
      latch.recordBlockingEntry().join();
      return StubResponse.OK;
    }
    latch.recordEntry();
    if (target.startsWith("/status/")) {
      int status = Integer.parseInt(target.substring("/status/".length()));
      return StubResponse.respondWith(status, "answer", "Location: " + getUrl("/ok"));
    }
    return target.startsWith("/script") ? getNextStubbedResponse(request) : StubResponse.OK;
  }

  private synchronized StubResponse getNextStubbedResponse(RecordedRequest request) {
    recordedRequests.add(request);
    return stubbedResponses.get(Math.min(recordedRequests.size(), stubbedResponses.size()) - 1);
  }
}
