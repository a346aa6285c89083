package dev.weir.net;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.net.URI;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class InternalHttpCallTest {
  private interface ResponseWriter {
    void write(OutputStream out) throws IOException, InterruptedException;
  }

  @AutoClose
  private final ServerSocket server = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());

  private final CompletableFuture<String> request = new CompletableFuture<>();

  InternalHttpCallTest() throws IOException {}

  private InternalHttpCall createCall(
      String userInfo, int timeoutMillis, ResponseWriter responseWriter) {
    new Thread(
            () -> {
              try (Socket socket = server.accept()) {
                StringBuilder text = new StringBuilder();
                while (!text.toString().matches("(?s)GET.*\r\n\r\n|POST.*}")) {
                  text.append((char) socket.getInputStream().read());
                }
                request.complete(text.toString());
                responseWriter.write(socket.getOutputStream());
              } catch (IOException | InterruptedException e) {
                request.completeExceptionally(e);
              }
            })
        .start();
    URI url =
        URI.create("http://" + userInfo + "127.0.0.1:" + server.getLocalPort() + "/a%20b?k=v");
    return new InternalHttpCall(url, TlsSocketFactoryBuilder.DEFAULT, timeoutMillis);
  }

  private InternalHttpCall createCall(String userInfo, String response) {
    return createCall(userInfo, 60_000, out -> out.write(response.getBytes(UTF_8)));
  }

  @Test
  void postsJsonWithHeadersAndBasicAuthFromUrl() throws IOException {
    try (InternalHttpCall call =
        createCall("me:p%40ss@", "HTTP/1.1 201 x\r\nETag: 7\r\n\r\nthanks")) {
      assertThat(call.sendPost(Map.of("X-Token", "t"), "{}")).isEqualTo(201);
      assertThat(call.getResponseHeader("etag")).isEqualTo("7");
      assertThat(call.readResponseBody(5)).asString(UTF_8).isEqualTo("thank");
    }
    assertThat(request.join().lines())
        .startsWith("POST /a%20b?k=v HTTP/1.1")
        .contains("Host: 127.0.0.1:" + server.getLocalPort())
        .contains("Authorization: Basic bWU6cEBzcw==", "X-Token: t", "Content-Length: 2")
        .endsWith("{}");
  }

  @Test
  void truncatedBodyThrows() throws IOException {
    try (InternalHttpCall call =
        createCall("", "HTTP/1.1 200 x\r\nContent-Length: 9\r\n\r\nhalf")) {
      call.sendGet(Map.of());
      assertThatThrownBy(() -> call.readResponseBody(100)).isInstanceOf(IOException.class);
    }
  }

  @Test
  void errorForNonHttpResponseOmitsItsContent() throws IOException {
    try (InternalHttpCall call = createCall("", "GET /?token=secret\r\n\r\n")) {
      assertThatThrownBy(() -> call.sendGet(Map.of())).hasMessage("the response is not valid HTTP");
    }
  }

  @Test
  void slowResponseExceedsDeadline() throws IOException {
    ResponseWriter slowResponse =
        out -> {
          out.write("HTTP/1.1 200 x\r\nX: ".getBytes(UTF_8));
          for (int i = 0; i < 3000; i++) {
            out.write('x');
            Thread.sleep(10);
          }
        };
    try (InternalHttpCall call = createCall("", 200, slowResponse)) {
      assertThatThrownBy(() -> call.sendGet(Map.of())).isInstanceOf(SocketTimeoutException.class);
    }
  }
}
