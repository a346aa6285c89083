package dev.weir.safety;

import static dev.weir.jdbc.Backend.POSTGRESQL;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.example.fixture.safety.InboundServer.Container;
import com.example.fixture.safety.Ledger;
import com.example.fixture.safety.Payments;
import com.example.fixture.safety.Service;
import com.example.fixture.safety.Task;
import java.io.IOException;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.dao.DataAccessException;

/** A {@code deadline} does not abandon a request that has made an irreversible write. */
class DeadlineAfterWriteIT extends SafetySuite {
  @BeforeEach
  void selectDatabase() throws Exception {
    useDatabase(POSTGRESQL);
  }

  private static void chargeAndInsertLate() throws Exception {
    Payments.post("/charges");
    Thread.sleep(OVERRUN);
    Ledger.runInTransaction(() -> Ledger.insert("order"));
  }

  private static void assertExpires(Task handler) {
    assertThatThrownBy(() -> runInRequest(handler)).hasStackTraceContaining("deadline");
  }

  @ParameterizedTest
  @EnumSource
  void insertsOrderAfterPaymentAndStillBoundsNextRequest(Container container) throws Exception {
    runInRequest(container, () -> {});
    loadRules(INBOUND + DEADLINE);

    runInRequest(container, DeadlineAfterWriteIT::chargeAndInsertLate);
    assertThatThrownBy(() -> runInRequest(container, Ledger::runBlockingQuery))
        .hasStackTraceContaining("deadline");

    assertEntries("order");
    assertThat(payments.getRequests()).containsExactly("POST /charges");
  }

  @Test
  void insertsOrderAfterPaymentUnderMethodDeadline() throws Exception {
    loadRules(METHOD + DEADLINE);

    run(() -> Service.call(DeadlineAfterWriteIT::chargeAndInsertLate));

    assertEntries("order");
  }

  @Test
  void givesEachHttpCallAfterCommitTheFullDeadline() throws Exception {
    loadRules(INBOUND + DEADLINE);

    runInRequest(() -> {
      Ledger.runInTransaction(() -> Ledger.insert("order"));
      Thread.sleep(OVERRUN);
      Payments.post("/charges");
      assertThatThrownBy(() -> Payments.get("/blocked")).isInstanceOf(IOException.class);
    });

    assertEntries("order");
    assertThat(payments.getRequests()).containsExactly("POST /charges", "GET /blocked");
  }

  @Test
  void statementTimeoutStillAppliesAfterWrite() throws Exception {
    loadRules(INBOUND + "deadline = 1h", JDBC + "sql = \"*sleep*\"\n" + SHORT_TIMEOUT);

    runInRequest(() -> {
      Ledger.insert("order");
      assertThatThrownBy(Ledger::runBlockingQuery).isInstanceOf(DataAccessException.class);
    });

    assertEntries("order");
  }

  @Test
  void expiresAfterReadsSessionSettingsAndUncommittedWrites() throws Exception {
    loadRules(INBOUND + DEADLINE);

    assertExpires(() -> {
      Payments.get("/rates");
      Ledger.execute("set application_name = 'ledger'");
      Ledger.runInTransaction(() -> {
        Ledger.insert("debit");
        Thread.sleep(OVERRUN);
        Ledger.insert("credit");
      });
    });

    assertEntries();
  }

  @Test
  void expiresAfterWriteWithAfterWriteEnforce() throws Exception {
    loadRules(INBOUND + DEADLINE + "after-write = enforce");

    assertExpires(DeadlineAfterWriteIT::chargeAndInsertLate);

    assertEntries();
  }

  @Test
  void expiresAfterPostUnderReadOnlyRule() throws Exception {
    loadRules(INBOUND + DEADLINE, OUTBOUND + READ_ONLY);

    assertExpires(DeadlineAfterWriteIT::chargeAndInsertLate);

    assertEntries();
  }

  @Test
  void insertsOrderAfterAsynchronousPayment() throws Exception {
    loadRules(INBOUND + DEADLINE);

    runInRequest(() -> {
      Payments.sendAsync("POST", "/charges").get();
      Thread.sleep(OVERRUN);
      Ledger.insert("order");
    });

    assertEntries("order");
  }

  @Test
  void recordsPaymentThatDeadlineAborted() throws Exception {
    loadRules(INBOUND + DEADLINE);

    runInRequest(() -> {
      assertThatThrownBy(() -> Payments.post("/blocked")).isInstanceOf(IOException.class);
      Ledger.insert("unknown outcome");
    });

    assertEntries("unknown outcome");
  }
}
