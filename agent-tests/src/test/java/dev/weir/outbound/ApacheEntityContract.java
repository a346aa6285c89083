package dev.weir.outbound;

import static org.assertj.core.api.Assertions.assertThat;

import com.example.fixture.outbound.ClientRequest;
import com.example.fixture.outbound.apache.Apache5;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * The entities of Apache HttpClient whose {@code isRepeatable} does not depend on their content.
 */
abstract class ApacheEntityContract extends ApacheSuite {
  @ParameterizedTest
  @ValueSource(classes = {Apache5.Multipart.class, Apache5.Template.class})
  void doesNotRetryEntityThatReadsStream(Class<?> clientClass) throws Exception {
    loadOutboundRule(THREE_ATTEMPTS);
    ClientRequest request =
        new ClientRequest("PUT", server.stubResponses(UNAVAILABLE, StubResponse.OK))
            .withOneShotBody();

    assertThat(app.send(clientClass.getName(), request).status).isEqualTo(503);
    assertThat(server.getRequests())
        .map(RecordedRequest::body)
        .singleElement()
        .asString()
        .contains(ClientRequest.BODY);
  }

  @Test
  void retriesMultipartOfByteArrays() throws Exception {
    loadOutboundRule(THREE_ATTEMPTS);
    ClientRequest request =
        new ClientRequest("PUT", server.stubResponses(UNAVAILABLE, StubResponse.OK));

    assertThat(app.send(Apache5.Multipart.class.getName(), request).status).isEqualTo(200);
    assertThat(server.getRequests())
        .hasSize(2)
        .allMatch(received -> received.body().contains(ClientRequest.BODY));
  }
}
