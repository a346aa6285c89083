package dev.weir.lifecycle;

import static dev.weir.harness.Awaits.waitUntil;
import static dev.weir.harness.LoadGenerator.countAdmitted;
import static dev.weir.harness.LoadGenerator.runInBackground;
import static dev.weir.inbound.ServerLibraries.TOMCAT_9;
import static org.assertj.core.api.Assertions.assertThat;

import com.example.fixture.inbound.TomcatFixture;
import com.example.fixture.inbound.WebServerFixture;
import dev.weir.harness.ForkedApp;
import dev.weir.harness.Jdk;
import dev.weir.harness.SharedAppSuite;
import dev.weir.harness.TestHttpClient;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Tests which state survives a reload, on a Tomcat that started with no rules. */
class ReloadIT extends SharedAppSuite<WebServerFixture> {
  private TestHttpClient client;

  ReloadIT() {
    super(Jdk.JDK_17, WebServerFixture.class);
  }

  @Override
  protected List<String> getJvmArguments(Path directory) {
    return ForkedApp.buildArguments(List.of(), TomcatFixture.class, TOMCAT_9);
  }

  @BeforeEach
  void createClient() throws IOException {
    client = TestHttpClient.forPort(app.getPort());
  }

  @Test
  void unchangedLimitGetsNoNewBurst() throws Exception {
    String unchangedRule = "rules.untouched { inbound = \"/app/ok\", limit = 2/day }\n";
    loadRulesText(unchangedRule);
    assertThat(client.getStatus("/app/ok")).isEqualTo(200);

    loadRulesText(unchangedRule + "rules.other { inbound = \"/other\", limit = 1/s }");

    assertThat(client.getStatuses(2, "/app/ok")).containsExactly(200, 429);
  }

  @ParameterizedTest
  @CsvSource({"token-bucket, ''", "sliding-window, ''", "token-bucket, per = path"})
  void changedLimitKeepsConsumedFraction(String algorithm, String key) throws Exception {
    String name = "spent-" + algorithm + key.length();
    loadRule(name, "limit { rate = 10/day, algorithm = " + algorithm + "\n" + key + " }");
    assertThat(client.getStatuses(5, "/app/ok")).containsOnly(200);

    loadRule(name, "limit { rate = 20/day, algorithm = " + algorithm + "\n" + key + " }");

    assertThat(countAdmitted(20, () -> client.getStatus("/app/ok") == 200)).isEqualTo(10);
  }

  @Test
  void changedBreakerStaysOpen() throws Exception {
    loadRule("open", "breaker { consecutive-failures = 1, open-for = 1h, max-open-for = 1h }");
    assertThat(client.getStatuses(2, "/app/status/500")).containsExactly(500, 503);

    loadRule("open", "breaker { consecutive-failures = 9, open-for = 1h, max-open-for = 2h }");

    assertThat(client.getStatus("/app/ok")).isEqualTo(503);
  }

  @Test
  void callsInFlightStayCounted() throws Exception {
    loadRule("busy", "concurrency = 3");
    var blockedCalls =
        List.of(
            startBlockedCall(() -> client.getStatus("/app/hold")),
            startBlockedCall(() -> client.getStatus("/app/hold")));

    loadRule("busy", "concurrency = 2");

    assertThat(client.getStatus("/app/ok")).isEqualTo(503);
    latch.releaseAll();
    assertThat(blockedCalls).map(Future::get).containsOnly(200);
    assertThat(client.getStatus("/app/ok")).isEqualTo(200);
  }

  @Test
  @Timeout(300)
  void thousandReloadsUnderLoadLoseNoRequestAndLeakNoPermit() throws Exception {
    loadRule("churn", "concurrency = 10");
    AtomicBoolean reloading = new AtomicBoolean(true);
    Callable<Integer> requestLoop =
        () -> {
          int requestCount = 0;
          for (; reloading.get() && requestCount < 1_000_000; requestCount++) {
            assertThat(client.getStatus("/app/ok")).isEqualTo(200);
          }
          return requestCount;
        };
    var requestLoops = Stream.generate(() -> runInBackground(requestLoop)).limit(3).toList();
    try {
      for (int i = 1; i <= 1000; i++) {
        loadRule(
            "churn",
            "concurrency = %d, limit = %d/s, breaker { min-calls = %d }"
                .formatted(10 + i % 3, 1_000_000 + i, 20 + i % 2));
      }
    } finally {
      reloading.set(false);
    }

    int requestCount = 0;
    for (Future<Integer> future : requestLoops) {
      requestCount += future.get();
    }
    assertThat(latch.getEntryCount()).isEqualTo(requestCount).isPositive();
    loadRule("churn", "concurrency = 1");
    var blockedCall = startBlockedCall(() -> client.getStatus("/app/hold"));
    assertThat(client.getStatus("/app/ok")).isEqualTo(503);
    latch.releaseAll();
    assertThat(blockedCall.get()).isEqualTo(200);
  }

  @Test
  void logsRejectionsAsSummaries() throws Exception {
    loadRule("noisy", "limit = 0/s");

    assertThat(countAdmitted(300, () -> client.getStatus("/app/ok") != 429)).isZero();

    Pattern summaryPattern = Pattern.compile("rule 'noisy' rejected (\\d+) call");
    waitUntil(() -> {
      var counts =
          summaryPattern
              .matcher(log.getText())
              .results()
              .map(line -> Integer.parseInt(line.group(1)))
              .toList();
      assertThat(counts.stream().mapToInt(count -> count).sum()).isEqualTo(300);
      assertThat(counts).hasSizeLessThan(10);
    });
  }

  private void loadRule(String name, String guards) throws Exception {
    loadRulesText("rules { " + name + " { inbound = \"/app/**\"\n" + guards + "\n} }");
  }
}
