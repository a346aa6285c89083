package dev.weir.safety;

import static dev.weir.jdbc.Backend.POSTGRESQL;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.example.fixture.safety.Ledger;
import com.example.fixture.safety.TransactionalTransfers;
import com.example.fixture.safety.TransactionalTransfers.ProxyKind;
import com.example.fixture.safety.Transfers.DeclinedException;
import java.sql.SQLTransactionRollbackException;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Rules on a {@code @Transactional} bean. Behind a JDK proxy, a rule on the class acts inside the
 * transaction. A rule on the interface, or on a class that CGLIB extends, acts outside it.
 */
class TransactionProxyIT extends SafetySuite {
  private static final String FALLBACK_FALSE = "fallback { value = false }";
  private static final String CHECKED_FALLBACK =
      "fallback { throw = \"" + DeclinedException.class.getName() + "\" }";

  @BeforeEach
  void selectDatabase() throws Exception {
    useDatabase(POSTGRESQL);
  }

  private static void loadTransferRule(String type, String guards) throws Exception {
    loadRules("method = \"com.example.fixture.safety." + type + ".transfer\"\n" + guards);
  }

  private static boolean transfer(ProxyKind kind) throws DeclinedException {
    return TransactionalTransfers.createProxy(kind).transfer();
  }

  @ParameterizedTest
  @ValueSource(strings = {RETRY, FALLBACK_FALSE, RETRY + FALLBACK_FALSE})
  void failureInsideTransactionBoundaryRollsBack(String guards) throws Exception {
    loadTransferRule("TransactionalTransfers", guards);

    assertFirstFailurePropagates(() -> transfer(ProxyKind.JDK));

    assertEntries();
  }

  @Test
  void checkedFallbackInsideTransactionBoundaryDoesNotCommit() throws Exception {
    loadTransferRule("TransactionalTransfers", CHECKED_FALLBACK);

    assertFirstFailurePropagates(() -> transfer(ProxyKind.JDK));

    assertEntries();
  }

  @Test
  void checkedFallbackOutsideTransactionBoundaryIsThrown() throws Exception {
    loadTransferRule("TransactionalTransfers", CHECKED_FALLBACK);

    assertThatThrownBy(() -> run(() -> transfer(ProxyKind.CGLIB)))
        .isInstanceOf(DeclinedException.class);

    assertEntries();
  }

  @ParameterizedTest
  @CsvSource({"CGLIB, TransactionalTransfers", "CGLIB, Transfers", "JDK, Transfers"})
  void retriesOutsideTransactionBoundary(ProxyKind kind, String type) throws Exception {
    loadTransferRule(type, RETRY);

    assertRetried(() -> transfer(kind));

    assertEntries("debit", "credit");
  }

  @ParameterizedTest
  @CsvSource({"CGLIB, TransactionalTransfers", "CGLIB, Transfers", "JDK, Transfers"})
  void fallsBackOutsideTransactionBoundary(ProxyKind kind, String type) throws Exception {
    loadTransferRule(type, FALLBACK_FALSE);

    assertThat(call(() -> transfer(kind))).isFalse();

    assertEntries();
  }

  @ParameterizedTest
  @ValueSource(strings = {RETRY, FALLBACK_FALSE})
  void failurePropagatesWhenProxyJoinsCallersTransaction(String guard) throws Exception {
    loadTransferRule("Transfers", guard);

    assertFirstFailurePropagates(() -> Ledger.runInTransaction(() -> transfer(ProxyKind.CGLIB)));

    assertEntries();
  }

  /** An aborted HTTP call throws a checked exception, after which Spring would commit. */
  @ParameterizedTest
  @CsvSource({"JDK, TransactionalTransfers", "JDK, Transfers", "CGLIB, TransactionalTransfers"})
  void timeoutDoesNotCommitHalfOfTransaction(ProxyKind kind, String type) throws Exception {
    run(() -> TransactionalTransfers.createProxy(kind));
    loadRules(
        "method = \"com.example.fixture.safety." + type + ".transferAfterApproval\"\n" + TIMEOUT);

    assertThatThrownBy(
            () -> run(() -> TransactionalTransfers.createProxy(kind).transferAfterApproval()))
        .hasCauseInstanceOf(SQLTransactionRollbackException.class);

    assertEntries();
  }
}
