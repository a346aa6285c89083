package dev.weir.inbound;

import static dev.weir.harness.LoadGenerator.countAdmitted;
import static org.assertj.core.api.Assertions.assertThat;

import com.example.fixture.inbound.WebServerFixture;
import dev.weir.harness.Jdk;
import dev.weir.harness.Libraries;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Tests a Servlet 2.5 container, whose API exposes neither the response status nor the dispatcher
 * type.
 */
abstract class Servlet25Contract extends InboundMatchingContract {
  Servlet25Contract(Jdk jdk, Class<? extends WebServerFixture> fixture, Libraries... libraries) {
    super(jdk, fixture, libraries);
  }

  @Test
  void admitsExactlyTheLimitUnderConcurrentLoad() throws Exception {
    loadInboundRule("limit = 50/day");

    assertThat(countAdmitted(150, () -> httpClient.getStatus("/app/ok") == 200)).isEqualTo(50);
    assertThat(latch.getEntryCount()).isEqualTo(50);
  }

  @ParameterizedTest
  @CsvSource({"/app/forward, dispatched", "/app/include, included", "/app/send-error, dispatched"})
  void doesNotCountDispatchAsNewRequest(String path, String body) throws Exception {
    assertCountedOnce(path, body);
  }

  @Test
  void requestHoldsPermitUntilCompletion() throws Exception {
    assertHoldsPermitUntilCompletion("/app/hold", 200);
  }

  @Test
  void breakerWarnsThatStatusIsUnavailableAndOpensOnException() throws Exception {
    String name =
        loadInboundRule("breaker { consecutive-failures = 1, open-for = 1h, max-open-for = 1h }");

    assertThat(httpClient.getStatuses(3, "/app/status/500")).containsOnly(500);
    log.awaitEntry("Servlet 2.5");
    latch.reset();
    triggerHandlerException();

    assertBreakerOpens(name);
  }
}
