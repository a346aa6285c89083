package dev.weir.outbound;

import static org.assertj.core.api.Assertions.assertThat;

import com.example.fixture.outbound.ClientRequest;
import com.example.fixture.outbound.OkHttpBodies;
import dev.weir.harness.Jdk;
import dev.weir.harness.Libraries;
import org.junit.jupiter.api.Test;

/** Tests which OkHttp request bodies are resent on a retry. */
abstract class OkHttpBodyContract extends ClientSuite {
  OkHttpBodyContract(Jdk jdk, Libraries... libraries) {
    super(ClientSetup.of(OkHttpBodies.class, jdk, libraries));
  }

  @Test
  void retriesBuiltInBodiesWithIdenticalContent() throws Exception {
    loadOutboundRule(THREE_ATTEMPTS);
    assertRetried("bytes", "string", "byte-string", "file", "form", "multipart multipart file");
  }

  @Test
  void doesNotRetryStreamBodyOfKnownLength() throws Exception {
    loadOutboundRule(THREE_ATTEMPTS);
    assertNotRetried("stream", "multipart stream");
  }

  final void assertRetried(String... bodyKinds) throws Exception {
    for (String bodyKind : bodyKinds) {
      assertThat(sendPut(bodyKind)).as(bodyKind).isEqualTo(204);
      String firstBody = server.getRequests().get(0).body();
      assertThat(firstBody).as(bodyKind).contains("order");
      assertThat(server.getRequests())
          .map(RecordedRequest::body)
          .containsExactly(firstBody, firstBody);
    }
  }

  final void assertNotRetried(String... bodyKinds) throws Exception {
    for (String bodyKind : bodyKinds) {
      assertThat(sendPut(bodyKind)).as(bodyKind).isEqualTo(503);
      assertThat(server.getRequests())
          .map(RecordedRequest::body)
          .singleElement()
          .asString()
          .contains(ClientRequest.BODY);
    }
  }

  private int sendPut(String bodyKind) throws Exception {
    String url = server.stubResponses(UNAVAILABLE, StubResponse.respondWith(204, ""));
    return send(new ClientRequest("PUT", url).withHeader(OkHttpBodies.BODY_KIND, bodyKind)).status;
  }
}
