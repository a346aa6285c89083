package dev.weir.outbound;

import static com.example.fixture.outbound.Action.sendRequest;
import static com.example.fixture.outbound.Action.throwException;
import static dev.weir.harness.Awaits.waitUntil;
import static dev.weir.harness.LoadGenerator.countAdmitted;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assertions.assertThrows;

import com.example.fixture.outbound.Action;
import com.example.fixture.outbound.ClientFailure;
import com.example.fixture.outbound.ClientRequest;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * The contract of every HTTP client: rate limits, bulkheads, circuit breakers, injected errors, and
 * the recording of writes for an enclosing method.
 */
interface AdmissionContract extends ClientDriver {
  String UNTIL_SETTING = "until = \"2999-01-01T00:00:00Z\"";

  String BREAKER_OPENING_AFTER_TWO_FAILURES =
      "breaker { consecutive-failures = 2, open-for = 1h, max-open-for = 1h }";

  @Test
  @Order(1)
  default void firstRuleAppliesToClientAlreadyInUse() throws Exception {
    loadSingleRule("method = \"com.example.Absent.run\", limit = 0/s");
    assertThat(getStatus("/ok")).isEqualTo(200);

    loadOutboundRule("limit = 0/s");

    assertThat(isAdmitted("GET", "/ok")).isFalse();
  }

  @ParameterizedTest
  @ValueSource(strings = {"GET", "POST"})
  default void admitsExactlyTheLimitUnderConcurrentLoad(String method) throws Exception {
    loadOutboundRule("limit = 10/day");

    assertThat(countAdmitted(30, () -> isAdmitted(method, "/ok"))).isEqualTo(10);
    assertThat(getLatch().getEntryCount()).isEqualTo(10);
  }

  @Test
  default void rejectionThrowsConnectExceptionWithRuleNameAndSendsNothing() throws Exception {
    String name = loadOutboundRule("limit = 0/s");

    assertThat(sendExpectingFailure("GET", getServer().getUrl("/ok")))
        .matches(ClientFailure::isRejection)
        .hasMessageStartingWith("rule '" + name + "' rejected the call: ");
    assertThat(getLatch().getEntryCount()).isZero();
  }

  @Test
  default void patternMatchesByMethodSchemePortAndPath() throws Exception {
    loadSingleRule(
        "outbound = \"POST %s\", except = \"127.0.0.1/orders/free\", limit = 0/s"
            .formatted(getServer().getUrl("/orders/**")));

    assertThat(isAdmitted("POST", "/orders/1")).isFalse();
    assertThat(isAdmitted("GET", "/orders/1")).isTrue();
    assertThat(isAdmitted("POST", "/orders/free")).isTrue();
    assertThat(isAdmitted("POST", "/other")).isTrue();
    try (StubServer otherServer = createServer()) {
      assertThat(send("POST", otherServer.getUrl("/orders/1")).status).isEqualTo(200);
    }
  }

  @Test
  default void limitsPerRequestHeader() throws Exception {
    loadOutboundRule("limit { rate = 1/day, per = header.X-Tenant }");

    assertThat(
            isAdmitted(
                new ClientRequest("GET", getServer().getUrl("/ok")).withHeader("X-Tenant", "ann")))
        .isTrue();
    assertThat(
            isAdmitted(
                new ClientRequest("GET", getServer().getUrl("/ok")).withHeader("X-Tenant", "ann")))
        .isFalse();
    assertThat(
            isAdmitted(
                new ClientRequest("GET", getServer().getUrl("/ok")).withHeader("X-Tenant", "bob")))
        .isTrue();
  }

  @Test
  default void countsRedirectAsPartOfSameCall() throws Exception {
    loadOutboundRule("limit = 2/day, concurrency = 1");

    assertThat(getStatus("/status/302")).isEqualTo(200);
    assertThat(getStatus("/status/302")).isEqualTo(200);
    assertThat(isAdmitted("GET", "/ok")).isFalse();
    assertThat(getLatch().getEntryCount()).isEqualTo(4);
  }

  @Test
  default void holdsPermitUntilResponseArrives() throws Exception {
    loadOutboundRule("concurrency = 1");

    assertOnePermitIsFree();
    assertThat(getStatus("/status/404")).isEqualTo(404);
    assertThat(getStatus("/status/500")).isEqualTo(500);
    assertOnePermitIsFree();
  }

  @Test
  default void breakerOpensOnlyForFailingHost() throws Exception {
    loadOutboundRule(BREAKER_OPENING_AFTER_TWO_FAILURES);

    assertThat(getStatus("/status/500")).isEqualTo(500);
    assertThat(getStatus("/status/503")).isEqualTo(503);

    assertThat(isAdmitted("GET", "/ok")).isFalse();
    try (StubServer healthyServer = createServer()) {
      assertThat(send("GET", healthyServer.getUrl("/ok")).status).isEqualTo(200);
    }
  }

  @Test
  default void breakerCountsEachConnectionFailureOnce() throws Exception {
    loadOutboundRule(BREAKER_OPENING_AFTER_TWO_FAILURES);
    try (UnreachablePort deadPort = UnreachablePort.createNotListening()) {
      assertThat(
              Stream.generate(() -> sendExpectingFailure("GET", getUrl(deadPort)))
                  .limit(3)
                  .toList())
          .allMatch(failure -> failure.isConnectException)
          .map(ClientFailure::isRejection)
          .containsExactly(false, false, true);
    }
  }

  @Test
  default void breakerClosesAfterProbesSucceed() throws Exception {
    String name =
        loadOutboundRule("breaker { consecutive-failures = 1, open-for = 50ms, probes = 2 }");
    assertThat(getStatus("/status/500")).isEqualTo(500);
    getLog().awaitEntry("rule '" + name + "' breaker opened");

    waitUntil(() -> assertThat(isAdmitted("GET", "/ok")).isTrue());
    assertThat(getStatus("/ok")).isEqualTo(200);

    getLog().awaitEntry("rule '" + name + "' breaker closed");
  }

  @Test
  default void doesNotCountClientErrorsOrSoapFaultsAsFailures() throws Exception {
    loadOutboundRule(BREAKER_OPENING_AFTER_TWO_FAILURES);

    for (int status : List.of(404, 404, 400, 400)) {
      assertThat(getStatus("/status/" + status)).isEqualTo(status);
    }
    String soapFaultUrl = getServer().getUrl("/status/500");
    for (ClientRequest soapRequest :
        List.of(
            new ClientRequest("POST", soapFaultUrl).withHeader("SOAPAction", "\"order\""),
            new ClientRequest("POST", soapFaultUrl)
                .withHeader("Content-Type", "application/soap+xml"))) {
      for (int i = 0; i < 3; i++) {
        assertThat(send(soapRequest).status).isEqualTo(500);
      }
    }
  }

  @Test
  default void rejectsCallAfterDeadlineExpired() throws Exception {
    loadDeadlineRule("5ms", "");
    ClientRequest request = new ClientRequest("GET", getServer().getUrl("/ok"));

    assertThat(
            assertThrows(
                ClientFailure.class, () -> getApp().sendAfterDelay(getClientName(), request, 20)))
        .matches(ClientFailure::isRejection)
        .hasMessageEndingWith("exceeded the deadline of 5ms");
    assertThat(getLatch().getEntryCount()).isZero();
  }

  @Test
  default void injectedErrorFailsCallWithoutSendingIt() throws Exception {
    String name = loadOutboundRule("fault { error = true, " + UNTIL_SETTING + " }");

    assertThat(sendExpectingFailure("POST", getServer().getUrl("/ok")))
        .matches(failure -> failure.isConnectException)
        .hasMessage("rule '" + name + "' failed the call by fault injection");
    assertThat(getLatch().getEntryCount()).isZero();
  }

  @Test
  default void doesNotRetryMethodThatSentPost() throws Exception {
    String name = loadMethodRule(THREE_ATTEMPTS);
    Action post =
        sendRequest(new ClientRequest("POST", getServer().stubResponses(StubResponse.OK)));

    assertThatThrownBy(() -> getApp().runActions(getClientName(), post, throwException()))
        .isInstanceOf(IllegalStateException.class);

    assertThat(getServer().getRequests())
        .map(RecordedRequest::body)
        .containsExactly(ClientRequest.BODY);
    getLog().awaitEntry("rule '" + name + "' skipped a retry: ");
  }

  @Test
  default void doesNotRetryMethodWhosePostFailedAfterItWasSent() throws Exception {
    loadMethodRule(THREE_ATTEMPTS);
    try (StubServer target = createServer()) {
      Action post = sendRequest(new ClientRequest("POST", target.stubResponses(StubResponse.DROP)));

      assertThat(countAttemptsUntilFailure(post)).isEqualTo(1);
    }
  }

  @Test
  @AlsoRequires(ReplayContract.class)
  default void retriesMethodWhosePostCouldNotConnect() throws Exception {
    loadMethodRule(THREE_ATTEMPTS);
    try (UnreachablePort deadPort = UnreachablePort.createNotListening()) {
      assertThat(
              countAttemptsUntilFailure(sendRequest(new ClientRequest("POST", getUrl(deadPort)))))
          .isEqualTo(3);
    }
  }

  @Test
  default void retriesMethodThatOnlySentGet() throws Exception {
    loadMethodRule(THREE_ATTEMPTS);

    assertThat(countAttemptsUntilFailure(throwException())).isEqualTo(3);
  }

  /** Each attempt starts with a GET, which the server counts. */
  private int countAttemptsUntilFailure(Action failingAction) {
    Action get = sendRequest(new ClientRequest("GET", getServer().stubResponses(StubResponse.OK)));
    assertThatThrownBy(() -> getApp().runActions(getClientName(), get, failingAction))
        .isInstanceOfAny(ClientFailure.class, IllegalStateException.class);
    return getServer().getRequests().size();
  }
}
