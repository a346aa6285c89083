package dev.weir.transfer;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.Socket;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A TCP proxy that makes commits slow on MariaDB, which has no deferred triggers. After a statement
 * that contains {@code commit-delay=Nms}, it holds the connection's next {@code COMMIT} for N
 * milliseconds, and then forwards it even if the client has disconnected.
 */
final class CommitDelayProxy {
  private static final Pattern COMMIT_DELAY = Pattern.compile("commit-delay=(\\d+)ms");

  private CommitDelayProxy() {}

  static LoopbackServer start(int serverPort) throws IOException {
    return new LoopbackServer(client -> {
      try (var server = new Socket(InetAddress.getLoopbackAddress(), serverPort)) {
        server.setTcpNoDelay(true);
        InputStream responses = server.getInputStream();
        Thread.startVirtualThread(() ->
            LoopbackServer.runHandler(_ -> responses.transferTo(client.getOutputStream()), client));
        forwardRequests(client.getInputStream(), server.getOutputStream());
      }
    });
  }

  private static void forwardRequests(InputStream input, OutputStream output)
      throws IOException, InterruptedException {
    byte[] buffer = new byte[8192];
    int delayMillis = 0;
    for (int length = input.read(buffer); length >= 0; length = input.read(buffer)) {
      String packet = new String(buffer, 0, length, ISO_8859_1);
      Matcher matcher = COMMIT_DELAY.matcher(packet);
      if (matcher.find()) {
        delayMillis = Integer.parseInt(matcher.group(1));
      } else if (packet.endsWith("COMMIT")) {
        Thread.sleep(delayMillis);
        delayMillis = 0;
      } else if (packet.endsWith("ROLLBACK") || packet.contains("autocommit=")) {
        delayMillis = 0;
      }
      output.write(buffer, 0, length);
    }
  }
}
