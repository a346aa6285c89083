package dev.weir.safety;

import static dev.weir.jdbc.Backend.POSTGRESQL;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.example.fixture.safety.Attempts;
import com.example.fixture.safety.Ledger;
import com.example.fixture.safety.Payments;
import com.example.fixture.safety.Service;
import com.example.fixture.safety.Task;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The settings with which an operator allows a retry or fallback after a write. */
class WriteOptInIT extends SafetySuite {
  private static void insertAndFail() {
    Ledger.insert("audit");
    Attempts.failFirst();
  }

  private static void postAndFail() throws Exception {
    Payments.post("/search");
    Attempts.failFirst();
  }

  @ParameterizedTest
  @ValueSource(strings = {IDEMPOTENT_RETRY, RETRY + READ_ONLY})
  void methodOptInAllowsRetryOfIrreversibleWrites(String guards) throws Exception {
    useDatabase(POSTGRESQL);
    loadRules(METHOD + guards);
    Task body =
        () -> {
          Ledger.insert("audit");
          postAndFail();
        };

    assertRetried(() -> Service.call(body));

    assertEntries("audit", "audit");
    assertThat(payments.getRequests()).containsExactly("POST /search", "POST /search");
  }

  @ParameterizedTest
  @ValueSource(strings = {FALLBACK_ON_WRITES, FALLBACK + READ_ONLY})
  void methodOptInAllowsFallbackAfterIrreversibleWrite(String guards) throws Exception {
    useDatabase(POSTGRESQL);
    loadRules(METHOD + guards);

    assertThat(call(() -> Service.call(WriteOptInIT::insertAndFail))).isEqualTo(FALLBACK_VALUE);

    assertEntries("audit");
  }

  @ParameterizedTest
  @ValueSource(strings = {IDEMPOTENT_RETRY, FALLBACK_ON_WRITES})
  void methodOptInDoesNotAllowWriteInOpenTransaction(String guards) throws Exception {
    useDatabase(POSTGRESQL);
    loadRules(METHOD + guards);

    assertFirstFailurePropagates(
        () -> Ledger.runInTransaction(() -> Service.call(WriteOptInIT::insertAndFail)));

    assertEntries();
  }

  @ParameterizedTest
  @ValueSource(strings = {FALLBACK_ON_WRITES, FALLBACK + READ_ONLY})
  void optInDoesNotHideFailedStatementFromOpenTransaction(String guards) throws Exception {
    useDatabase(POSTGRESQL);
    loadRules(METHOD + guards, JDBC + READ_ONLY);
    Task body =
        () -> {
          Ledger.insert("order");
          Service.call(() -> Ledger.execute("select 1 / 0"));
        };

    assertThatThrownBy(() -> run(() -> Ledger.runInTransaction(body)))
        .hasMessageContaining("division by zero");

    assertEntries();
  }

  @ParameterizedTest
  @ValueSource(strings = {JDBC + "sql = \"insert into ledger_entry*\"\n", HELPER})
  void writeUnderNestedReadOnlyRuleDoesNotPreventRetry(String target) throws Exception {
    useDatabase(POSTGRESQL);
    loadRules(METHOD + RETRY, target + READ_ONLY);

    assertRetried(() -> Service.call(() -> Service.callHelper(WriteOptInIT::insertAndFail)));

    assertEntries("audit", "audit");
  }

  @ParameterizedTest
  @ValueSource(strings = {JDBC + "sql = \"insert into ledger_entry*\"\n", HELPER})
  void writeOutsideNestedReadOnlyRulePreventsRetry(String target) throws Exception {
    useDatabase(POSTGRESQL);
    loadRules(METHOD + RETRY, target + READ_ONLY);
    Task body =
        () -> {
          Service.callHelper(() -> Ledger.insert("audit"));
          Ledger.execute("update ledger_account set balance = balance + 1");
          Attempts.failFirst();
        };

    assertFirstFailurePropagates(() -> Service.call(body));

    assertThat(ledger.getBalance()).isOne();
  }

  @Test
  void readOnlyOutboundRuleAllowsRetryOfMatchingPostOnly() throws Exception {
    loadRules(METHOD + RETRY, "outbound = \"127.0.0.1/search\"\n" + READ_ONLY);
    Task charge =
        () -> {
          Payments.post("/charges");
          Attempts.failFirst();
        };

    assertRetried(() -> Service.call(WriteOptInIT::postAndFail));
    run(Attempts::reset);
    assertFirstFailurePropagates(() -> Service.call(charge));

    assertThat(payments.getRequests())
        .containsExactly("POST /search", "POST /search", "POST /charges");
  }

  @Test
  void readOnlyRuleInObserveModeDoesNotAllowRetry() throws Exception {
    loadRules(METHOD + RETRY, OUTBOUND + READ_ONLY + "mode = observe");

    assertFirstFailurePropagates(() -> Service.call(WriteOptInIT::postAndFail));

    assertThat(payments.getRequests()).containsExactly("POST /search");
  }
}
