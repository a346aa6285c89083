package dev.weir.safety;

import static dev.weir.jdbc.Backend.POSTGRESQL;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.example.fixture.safety.Attempts;
import com.example.fixture.safety.JpaLedger;
import com.example.fixture.safety.Ledger;
import com.example.fixture.safety.Payments;
import com.example.fixture.safety.Service;
import com.example.fixture.safety.Task;
import java.sql.SQLTransactionRollbackException;
import org.hibernate.Session;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.dao.DataAccessException;

/** Hibernate writes at flush, so a failed attempt can leave writes that JDBC has not yet seen. */
class JpaTransactionIT extends SafetySuite {
  @BeforeEach
  void selectDatabase() throws Exception {
    useDatabase(POSTGRESQL);
    run(() -> JpaLedger.runInTransaction(JpaLedger::countEntries));
  }

  private static void transfer() {
    JpaLedger.persist("debit");
    Attempts.failFirst();
    JpaLedger.persist("credit");
  }

  private static void countAndFail() {
    JpaLedger.countEntries();
    Attempts.failFirst();
  }

  /** Persists "order" and then calls {@code body} under the rule, in one transaction. */
  private static void callAfterOrder(Task body) throws Exception {
    JpaLedger.runInTransaction(() -> {
      JpaLedger.persist("order");
      JpaLedger.getEntityManager().flush();
      Service.call(body);
    });
  }

  @ParameterizedTest
  @ValueSource(strings = {RETRY, FALLBACK})
  void failureAfterUnflushedPersistPropagates(String guard) throws Exception {
    loadRules(METHOD + guard);

    assertFirstFailurePropagates(
        () -> JpaLedger.runInTransaction(() -> Service.call(JpaTransactionIT::transfer)));

    assertEntries();
  }

  @ParameterizedTest
  @ValueSource(strings = {IDEMPOTENT_RETRY, FALLBACK_ON_WRITES})
  void optInDoesNotAllowUnflushedPersist(String guard) throws Exception {
    loadRules(METHOD + guard);

    assertFirstFailurePropagates(() -> callAfterOrder(JpaTransactionIT::transfer));

    assertEntries();
  }

  @Test
  void doesNotRetryChangeToEntityThatAttemptLoaded() throws Exception {
    ledger.execute("insert into ledger_entry values ('1', 'order')");
    loadRules(METHOD + RETRY);
    Task body =
        () -> {
          JpaLedger.getEntityManager().find(JpaLedger.Entry.class, "1").name += " paid";
          Attempts.failFirst();
        };

    assertFirstFailurePropagates(() -> JpaLedger.runInTransaction(() -> Service.call(body)));

    assertEntries("order");
  }

  @Test
  void doesNotRetryPersistOnApplicationManagedEntityManager() throws Exception {
    loadRules(METHOD + RETRY);

    assertFirstFailurePropagates(() -> {
      try (Session session = JpaLedger.openEntityManager().unwrap(Session.class)) {
        session.beginTransaction();
        try {
          Service.call(() -> {
            session.persist(new JpaLedger.Entry("debit"));
            Attempts.failFirst();
          });
          session.getTransaction().commit();
        } finally {
          session.getTransaction().rollback();
        }
      }
    });

    assertEntries();
  }

  @Test
  void retriesAttemptThatRolledBackItsOwnTransaction() throws Exception {
    loadRules(METHOD + RETRY);

    assertRetried(() -> Service.call(() -> JpaLedger.runInTransaction(JpaTransactionIT::transfer)));

    assertEntries("debit", "credit");
  }

  @Test
  void doesNotRetryAfterFlushAtCommit() throws Exception {
    loadRules(METHOD + RETRY);
    Task body =
        () -> {
          JpaLedger.runInTransaction(() -> JpaLedger.persist("order"));
          Attempts.failFirst();
        };

    assertFirstFailurePropagates(() -> Service.call(body));

    assertEntries("order");
  }

  @Test
  void doesNotRetryQueryInCallersTransaction() throws Exception {
    loadRules(METHOD + RETRY);

    assertFirstFailurePropagates(() -> callAfterOrder(JpaTransactionIT::countAndFail));

    assertEntries();
  }

  @Test
  void retriesQueryInCallersTransactionUnderReadOnlyRule() throws Exception {
    loadRules(METHOD + RETRY + READ_ONLY);

    assertRetried(() -> callAfterOrder(JpaTransactionIT::countAndFail));

    assertEntries("order");
  }

  @Test
  void retriesQueryOutsideTransaction() throws Exception {
    loadRules(METHOD + RETRY);

    assertRetried(() -> Service.call(JpaTransactionIT::countAndFail));
  }

  @Test
  void retriesInMemoryMethodInCallersTransaction() throws Exception {
    loadRules(METHOD + RETRY);

    assertRetried(() -> callAfterOrder(Attempts::failFirst));

    assertEntries("order");
  }

  @Test
  void retriesHttpReadInCallersTransaction() throws Exception {
    loadRules(METHOD + RETRY);
    Task body =
        () -> {
          Payments.get("/rates");
          Attempts.failFirst();
        };

    assertRetried(() -> callAfterOrder(body));

    assertThat(payments.getRequests()).containsExactly("GET /rates", "GET /rates");
    assertEntries("order");
  }

  @Test
  void commitThrowsAfterCaughtCancel() throws Exception {
    loadRules(JDBC + "sql = \"*sleep*\"\n" + SHORT_TIMEOUT);
    Task body =
        () -> assertThatThrownBy(Ledger::runBlockingQuery).isInstanceOf(DataAccessException.class);

    assertThatThrownBy(() -> run(() -> callAfterOrder(body)))
        .hasStackTraceContaining(SQLTransactionRollbackException.class.getName());

    assertEntries();
  }
}
