package dev.weir.outbound;

import static dev.weir.harness.Libraries.COMMON;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertThrows;

import com.example.fixture.RemoteFuture;
import com.example.fixture.outbound.ClientFailure;
import com.example.fixture.outbound.ClientRequest;
import com.example.fixture.outbound.ClientResponse;
import com.example.fixture.outbound.apache.ApacheFixtures;
import com.example.fixture.outbound.apache.Http2Apache5;
import dev.weir.harness.Jdk;
import dev.weir.harness.Libraries;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A timeout in Apache HttpClient 5 leaves the other streams of an HTTP/2 connection running. */
abstract class ApacheHttp2Contract extends ClientSuite {
  @TempDir Path serverDirectory;

  ApacheHttp2Contract(Jdk jdk, Libraries library) {
    super(ClientSetup.of(Http2Apache5.Standard.class, jdk, COMMON, library));
  }

  @ParameterizedTest
  @ValueSource(classes = {Http2Apache5.Standard.class, Http2Apache5.Minimal.class})
  void timeoutOfCallThatOpenedConnectionLeavesOtherStreamsRunning(Class<?> clientClass)
      throws Exception {
    assertOtherStreamSurvives(clientClass, false);
  }

  @Test
  void retriesPostThatCouldNotConnect() throws Exception {
    loadOutboundRule(THREE_ATTEMPTS + "limit = 3/day");
    try (UnreachablePort deadPort = UnreachablePort.createNotListening()) {
      assertThat(sendExpectingFailure("POST", getUrl(deadPort)).isRejection()).isFalse();
      assertThat(sendExpectingFailure("POST", getUrl(deadPort)).isRejection())
          .as("all 3 permits are used")
          .isTrue();
    }
  }

  /** The upload exceeds the stream's flow-control window, so it is incomplete at the timeout. */
  final void assertOtherStreamSurvives(Class<?> clientClass, boolean connectFirst)
      throws Exception {
    String clientName = clientClass.getName();
    loadSingleRule("outbound = \"127.0.0.1/never\", timeout = 500ms");
    try (Http2StubServer upstream = new Http2StubServer(serverDirectory)) {
      ClientRequest immediate =
          new ClientRequest("GET", upstream.getUrl(Http2StubServer.IMMEDIATE_PATH));
      if (connectFirst) {
        app.send(clientName, immediate);
      }
      ClientRequest upload =
          new ClientRequest("PUT", upstream.getUrl(Http2StubServer.HANGING_PATH))
              .withHeader(ApacheFixtures.BODY_BYTES_HEADER, "70000");
      RemoteFuture timedOut = app.start(clientName, upload);
      RemoteFuture other =
          app.start(clientName, new ClientRequest("GET", upstream.getUrl("/held")));

      assertIsTimeout(assertThrows(ClientFailure.class, timedOut::join));

      assertThat(app.send(clientName, immediate).status).isEqualTo(200);
      upstream.releaseAll();
      assertThat(((ClientResponse) other.join()).status).isEqualTo(200);
    }
  }
}
