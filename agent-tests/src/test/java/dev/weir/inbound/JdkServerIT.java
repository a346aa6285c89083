package dev.weir.inbound;

import static dev.weir.harness.Awaits.waitUntil;
import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;

import com.example.fixture.inbound.JdkServerFixture;
import dev.weir.harness.Jdk;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Path;
import java.util.ArrayList;
import org.junit.jupiter.api.Test;

/** Tests behavior specific to the JDK's built-in HTTP server. */
class JdkServerIT extends InboundSuite {
  JdkServerIT() {
    super(Jdk.JDK_17, JdkServerFixture.class);
  }

  @Test
  void clientDisconnectBeforeRejectionLeaksNoConnection() throws Exception {
    String name = loadInboundRule("concurrency { max = 1, wait = 1s }");
    var blockedCall = startBlockedCall(() -> httpClient.getStatus("/app/hold"));
    var clientSockets = new ArrayList<Socket>();
    for (int i = 0; i < 20; i++) {
      var socket = new Socket(InetAddress.getLoopbackAddress(), app.getPort());
      clientSockets.add(socket);
      socket.setSoLinger(true, 0);
      socket.getOutputStream().write("GET /app/ok HTTP/1.1\r\nHost: a\r\n\r\n".getBytes(US_ASCII));
    }
    waitUntil(() -> assertThat(countConnectionsOnHeap()).isGreaterThan(clientSockets.size()));

    for (Socket socket : clientSockets) {
      socket.close();
    }
    log.awaitEntry("rule '" + name + "' rejected");

    waitUntil(() -> assertThat(countConnectionsOnHeap()).isOne());
    latch.releaseAll();
    assertThat(blockedCall.get()).isEqualTo(200);
  }

  /** Returns the number of {@code HttpConnection} instances on the server's heap. */
  private int countConnectionsOnHeap() throws IOException {
    String jcmd = Path.of(System.getProperty("java.home"), "bin", "jcmd").toString();
    try (var histogram =
        new ProcessBuilder(jcmd, "" + getPid(), "GC.class_histogram").start().inputReader()) {
      return histogram
          .lines()
          .filter(line -> line.contains(" sun.net.httpserver.HttpConnection "))
          .mapToInt(line -> Integer.parseInt(line.trim().split(" +", -1)[1]))
          .sum();
    }
  }
}
