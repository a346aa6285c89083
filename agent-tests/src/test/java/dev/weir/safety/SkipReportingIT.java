package dev.weir.safety;

import static dev.weir.jdbc.Backend.POSTGRESQL;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.example.fixture.safety.InboundServer.Container;
import com.example.fixture.safety.Ledger;
import com.example.fixture.safety.Service;
import com.example.fixture.safety.Task;
import com.example.fixture.safety.TransientException;
import dev.weir.harness.TestHttpClient;
import java.io.IOException;
import java.sql.Connection;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Each action that an invariant prevents is counted, and logged once for its rule. */
class SkipReportingIT extends SafetySuite {
  private final String rule = createRuleName();
  private TestHttpClient admin;

  @BeforeEach
  void selectDatabase() throws Exception {
    useDatabase(POSTGRESQL);
  }

  private void loadMonitoredRule(String settings) throws Exception {
    getLog().ignoreEntries("admin page at ");
    loadFile("admin { port = 0 }\nrules { " + rule + " {\n" + settings + "\n} }");
    admin = new TestHttpClient(getLog().awaitEntry("admin page at ").replaceAll(".* at |/$", ""));
  }

  /** Returns the sum of the rule's {@code weir_skipped_total} series that contain {@code label}. */
  private double getSkipCount(String label) throws IOException {
    return admin
        .get("/metrics")
        .body()
        .lines()
        .filter(line -> line.startsWith("weir_skipped_total{"))
        .filter(line -> line.contains("rule=\"" + rule + "\"") && line.contains(label))
        .mapToDouble(line -> Double.parseDouble(line.substring(line.lastIndexOf(' ') + 1)))
        .sum();
  }

  private void assertSkippedTwice(String action, String description, String optIn)
      throws Exception {
    assertThat(getSkipCount("action=\"" + action + "\"")).isEqualTo(2);
    assertThat(getSkipCount("action=")).as("skips of any action").isEqualTo(2);
    String prefix = "rule '" + rule + "' skipped ";
    assertThat(getLog().awaitEntry(prefix + description + ": "))
        .startsWith("[WARN]")
        .contains(optIn);
    // The log is ordered, so the entry of this reload follows any second warning.
    loadRules();
    assertThat(getLog().getEntries()).filteredOn(entry -> entry.contains(prefix)).hasSize(1);
  }

  private static void failTwiceAfterWrite() {
    Task body =
        () -> {
          Ledger.insert("order");
          throw new TransientException();
        };
    for (int i = 0; i < 2; i++) {
      assertThatThrownBy(() -> run(() -> Service.call(body)))
          .isInstanceOf(TransientException.class);
    }
  }

  @Test
  void reportsSkippedRetry() throws Exception {
    loadMonitoredRule(METHOD + RETRY);

    failTwiceAfterWrite();

    assertSkippedTwice("retry", "a retry", "idempotent = true");
  }

  @Test
  void reportsSkippedFallback() throws Exception {
    loadMonitoredRule(METHOD + FALLBACK);

    failTwiceAfterWrite();

    assertSkippedTwice("fallback", "a fallback", "on-writes = true");
  }

  @Test
  void reportsSkippedInboundFallback() throws Exception {
    loadMonitoredRule(INBOUND + "limit = 0/s, fallback { body = \"[]\" }");

    sendRequest(Container.JDK, "POST", () -> {});
    sendRequest(Container.JDK, "POST", () -> {});

    assertSkippedTwice("fallback", "a fallback", "on-writes = true");
  }

  @Test
  void reportsSkippedDeadline() throws Exception {
    loadMonitoredRule(INBOUND + DEADLINE);

    for (int i = 0; i < 2; i++) {
      runInRequest(() -> {
        try (Connection connection = Ledger.getPool().getConnection()) {
          Ledger.insert(connection, "debit");
          Thread.sleep(OVERRUN);
          Ledger.insert(connection, "credit");
        }
      });
    }

    assertSkippedTwice("deadline", "its deadline", "after-write = enforce");
  }

  @Test
  void reportsSkippedRejection() throws Exception {
    loadMonitoredRule(JDBC + "limit = 1/day");

    runInRequest(() -> {
      Ledger.insert("debit");
      Ledger.insert("credit");
      Ledger.insert("fee");
    });

    assertSkippedTwice("rejection", "a rejection", "after-write = enforce");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {METHOD + RETRY + FALLBACK, INBOUND + "deadline = 1h", JDBC + "limit = 100/day"})
  void reportsNothingForWritesThatSucceedWithinTheGuard(String settings) throws Exception {
    loadMonitoredRule(settings);

    runInRequest(() ->
        Service.call(() -> {
          Ledger.insert("debit");
          Ledger.insert("credit");
        }));

    assertEntries("debit", "credit");
    assertThat(getSkipCount("action=")).isZero();
    loadRules();
    assertThat(getLog().getText()).doesNotContain("rule '" + rule + "' skipped ");
  }
}
