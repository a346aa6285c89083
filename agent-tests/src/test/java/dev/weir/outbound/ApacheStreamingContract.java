package dev.weir.outbound;

import static dev.weir.outbound.StubResponse.respondWith;
import static org.assertj.core.api.Assertions.assertThat;

import com.example.fixture.outbound.ClientRequest;
import com.example.fixture.outbound.apache.AsyncApache4;
import com.example.fixture.outbound.apache.AsyncApache5;
import com.example.fixture.outbound.apache.DemandScheduler;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.FieldSource;

/** Tests Apache's asynchronous clients with a consumer that streams the response body. */
abstract class ApacheStreamingContract extends ApacheSuite {
  static final List<Class<?>> STREAMING_CLIENTS =
      List.of(AsyncApache4.Streaming.class, AsyncApache5.Streaming.class);

  @ParameterizedTest
  @FieldSource("STREAMING_CLIENTS")
  void streamingConsumerReceivesOneCompleteResponse(Class<?> clientClass) throws Exception {
    loadSingleRule("outbound = \"127.0.0.1/script\"\n" + THREE_ATTEMPTS + LAST_GOOD_FALLBACK);
    StubResponse largeError = respondWith(503, LARGE_BODY);
    assertThat(sendGet(clientClass, server.getUrl("/ok")).body)
        .as("under no rule")
        .isEqualTo("answer");
    assertThat(sendGet(clientClass, server.stubResponses(largeError)).body)
        .as("buffered")
        .isEqualTo(LARGE_BODY);

    String url = stubUniqueUrl(largeError, respondWith(200, LARGE_BODY), UNAVAILABLE);
    assertThat(sendGet(clientClass, url).body).as("retried").isEqualTo(LARGE_BODY);
    assertThat(sendGet(clientClass, url).body).as("last good").isEqualTo(LARGE_BODY);
  }

  @ParameterizedTest
  @FieldSource("STREAMING_CLIENTS")
  void streamsCompleteBufferedResponseAfterRetryIsRejected(Class<?> clientClass) throws Exception {
    loadOutboundRule("retry { backoff = 40ms }, limit = 1/day");

    assertThat(sendGet(clientClass, server.stubResponses(respondWith(503, LARGE_BODY))).body)
        .isEqualTo(LARGE_BODY);
    assertThat(server.getRequests()).hasSize(1);
  }

  @ParameterizedTest
  @FieldSource("STREAMING_CLIENTS")
  void timeoutAbortsIncompleteStreamedBody(Class<?> clientClass) throws Exception {
    loadOutboundRule(SHORT_TIMEOUT);

    assertIsTimeout(
        sendGetExpectingFailure(clientClass, server.stubResponses(StubResponse.PARTIAL_BODY)));
    assertClientDisconnects();
  }

  @ParameterizedTest
  @FieldSource("STREAMING_CLIENTS")
  void slowConsumerDoesNotCauseReadTimeout(Class<?> clientClass) throws Exception {
    loadOutboundRule("timeout = 1s, retry = 10");
    ClientRequest request =
        new ClientRequest("GET", server.stubResponses(respondWith(200, LARGE_BODY)))
            .withHeader(DemandScheduler.DELAY_MILLIS_HEADER, "1500");

    assertThat(app.send(clientClass.getName(), request).body).isEqualTo(LARGE_BODY);
  }
}
