package dev.weir.safety;

import static org.assertj.core.api.Assertions.assertThat;

import com.example.fixture.safety.InboundServer.Container;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** An inbound {@code fallback} does not report success for a write that was rejected. */
class InboundFallbackIT extends SafetySuite {
  private static final String REJECT_ALL = INBOUND + "limit = 0/s\n";

  @ParameterizedTest
  @CsvSource({
    "JDK, POST, 429",
    "JDK, PUT, 429",
    "JDK, DELETE, 429",
    "JDK, GET, 200",
    "JDK, HEAD, 200",
    "TOMCAT, POST, 429",
    "TOMCAT, GET, 200"
  })
  void successFallbackAppliesOnlyToReads(Container container, String method, int expectedStatus)
      throws Exception {
    loadRules(REJECT_ALL + "fallback { body = \"[]\" }");

    assertThat(sendRequest(container, method, () -> {})).isEqualTo(expectedStatus);
  }

  @ParameterizedTest
  @CsvSource({"status = 503, 503", "'status = 202, on-writes = true', 202"})
  void errorStatusOrOptInAppliesFallbackToPost(String settings, int expectedStatus)
      throws Exception {
    loadRules(REJECT_ALL + "fallback { body = \"[]\", " + settings + " }");

    assertThat(sendRequest(Container.JDK, "POST", () -> {})).isEqualTo(expectedStatus);
  }
}
