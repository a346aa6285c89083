package dev.weir.safety;

import static dev.weir.jdbc.Backend.POSTGRESQL;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.example.fixture.safety.Attempts;
import com.example.fixture.safety.Ledger;
import com.example.fixture.safety.Payments;
import com.example.fixture.safety.Service;
import com.example.fixture.safety.Task;
import com.example.fixture.safety.TransientException;
import java.io.IOException;
import java.sql.SQLTransientConnectionException;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A method's {@code fallback} reports success only if the failed attempt left no write. */
class MethodFallbackIT extends SafetySuite {
  private static void debitAndFail() {
    Ledger.insert("debit");
    Attempts.failFirst();
  }

  @BeforeEach
  void selectDatabase() throws Exception {
    useDatabase(POSTGRESQL);
  }

  @Test
  void propagatesFailureAfterWriteInCallersTransaction() throws Exception {
    loadRules(METHOD + FALLBACK);

    assertFirstFailurePropagates(
        () -> Ledger.runInTransaction(() -> Service.call(MethodFallbackIT::debitAndFail)));

    assertEntries();
  }

  @Test
  void propagatesFailureAfterAutoCommitWrite() throws Exception {
    loadRules(METHOD + FALLBACK);

    assertFirstFailurePropagates(() -> Service.call(MethodFallbackIT::debitAndFail));

    assertEntries("debit");
  }

  @Test
  void propagatesFailureAfterPost() throws Exception {
    loadRules(METHOD + FALLBACK);
    Task body =
        () -> {
          Payments.post("/charges");
          Attempts.failFirst();
        };

    assertFirstFailurePropagates(() -> Service.call(body));

    assertThat(payments.getRequests()).containsExactly("POST /charges");
  }

  @Test
  void fallsBackAfterAttemptThatRolledBack() throws Exception {
    loadRules(METHOD + FALLBACK);

    String result =
        call(() -> Service.call(() -> Ledger.runInTransaction(MethodFallbackIT::debitAndFail)));

    assertThat(result).isEqualTo(FALLBACK_VALUE);
    assertEntries();
  }

  @Test
  void fallsBackOnRejectedCallInCallersTransaction() throws Exception {
    loadRules(METHOD + FALLBACK + "limit = 0/s");

    String result =
        call(() ->
            Ledger.callInTransaction(() -> {
              Ledger.insert("order");
              return Service.call(MethodFallbackIT::debitAndFail);
            }));

    assertThat(result).isEqualTo(FALLBACK_VALUE);
    assertEntries("order");
  }

  @Test
  void propagatesFailureWhenRetryWroteAfterCleanFirstAttempt() throws Exception {
    loadRules(METHOD + RETRY + FALLBACK);
    Task body =
        () -> {
          Attempts.failFirst();
          Ledger.insert("debit");
          throw new IOException("after the debit");
        };

    assertThatThrownBy(() -> run(() -> Service.call(body))).hasMessage("after the debit");

    assertEntries("debit");
  }

  @Test
  void propagatesFailureWhenIdempotentRetryOfWriteFailsBeforeWriting() throws Exception {
    loadRules(METHOD + IDEMPOTENT_RETRY + FALLBACK);
    Task body =
        () -> {
          if (Attempts.getCount() == 1) {
            Ledger.insert("debit");
          }
          throw new TransientException();
        };

    assertThatThrownBy(() -> run(() -> Service.call(body))).isInstanceOf(TransientException.class);

    assertThat(getAttemptCount()).isEqualTo(3);
    assertEntries("debit");
  }

  @Test
  void throwsUncheckedFallbackAfterWrite() throws Exception {
    loadRules(METHOD + "fallback { throw = java.lang.IllegalStateException }");
    Task body = () -> Service.call(MethodFallbackIT::debitAndFail);

    assertThatThrownBy(() -> run(() -> Ledger.runInTransaction(body)))
        .isInstanceOf(IllegalStateException.class)
        .hasCauseInstanceOf(TransientException.class);

    assertEntries();
  }

  @Test
  void propagatesRejectionOfWriteInCallersTransaction() throws Exception {
    loadRules(METHOD + FALLBACK, JDBC + "sql = \"update *\", limit = 0/s");
    Task transfer =
        () -> {
          Ledger.insert("debit");
          Service.call(() -> Ledger.execute("update ledger_account set balance = 1"));
        };

    assertThatThrownBy(() -> run(() -> Ledger.runInTransaction(transfer)))
        .hasCauseInstanceOf(SQLTransientConnectionException.class);

    assertEntries();
  }
}
