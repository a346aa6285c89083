package dev.weir.outbound;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.OutputStream;
import java.net.Socket;
import java.util.Base64;
import java.util.concurrent.locks.LockSupport;

/** How the stub server responds to one request. */
public interface StubResponse {
  /** Never responds, and waits for the client to close the socket. */
  StubResponse HANG = (request, socket) -> socket.getInputStream().readAllBytes();

  /** Closes the socket without a response. */
  StubResponse DROP = (request, socket) -> socket.close();

  /** Sends the headers and part of the body, then hangs. */
  StubResponse PARTIAL_BODY =
      (request, socket) -> {
        writeText(socket, "HTTP/1.1 200 OK\r\nContent-Length: 1000\r\n\r\npart");
        HANG.respond(request, socket);
      };

  /** Sends one header byte every 10 ms without end, so that no read times out. */
  StubResponse ENDLESS_HEADER =
      (request, socket) -> {
        writeText(socket, "HTTP/1.1 200 OK\r\nX-Slow: ");
        while (true) {
          writeText(socket, "z");
          LockSupport.parkNanos(10_000_000);
        }
      };

  StubResponse OK = respondWith(200, "answer");

  /** Requires Basic authentication, and echoes the decoded credentials as the body. */
  StubResponse BASIC_AUTH =
      (request, socket) -> {
        String authorization = request.getHeader("Authorization");
        StubResponse response =
            authorization == null
                ? respondWith(401, "who", "WWW-Authenticate: Basic realm=\"shop\"")
                : respondWith(
                    200, new String(Base64.getDecoder().decode(authorization.substring(6)), UTF_8));
        response.respond(request, socket);
      };

  void respond(RecordedRequest request, Socket socket) throws IOException;

  /** Returns a complete response. Each of {@code headers} has the form {@code Name: value}. */
  static StubResponse respondWith(int status, String body, String... headers) {
    var head = new StringBuilder("HTTP/1.1 " + status + " Reason" + status + "\r\n");
    for (String header : headers) {
      head.append(header).append("\r\n");
    }
    head.append("Content-Length: ").append(body.getBytes(UTF_8).length).append("\r\n\r\n");
    return (request, socket) ->
        writeText(socket, head + (request.method().equals("HEAD") ? "" : body));
  }

  static void writeText(Socket socket, String text) throws IOException {
    OutputStream out = socket.getOutputStream();
    out.write(text.getBytes(UTF_8));
    out.flush();
  }
}
