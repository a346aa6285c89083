package dev.weir.safety;

import static dev.weir.jdbc.Backend.POSTGRESQL;

import com.example.fixture.safety.Attempts;
import com.example.fixture.safety.Ledger;
import com.example.fixture.safety.Service;
import com.example.fixture.safety.Task;
import com.example.fixture.safety.TransientException;
import com.example.fixture.safety.XaBranch;
import dev.weir.jdbc.Backend;
import java.sql.Connection;
import java.util.ArrayList;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A method's {@code retry} follows transactions that end through the driver's XA resource. */
class XaTransactionIT extends SafetySuite {
  private void setUpRetryRule(Backend backend) throws Exception {
    useDatabase(backend);
    loadRules(METHOD + RETRY);
  }

  @ParameterizedTest
  @EnumSource(names = {"POSTGRESQL", "MARIADB"})
  void retriesRolledBackBranch(Backend backend) throws Exception {
    setUpRetryRule(backend);
    Task body =
        () -> {
          try (var branch = new XaBranch()) {
            Ledger.insert(branch.getConnection(), "order");
            if (Attempts.getCount() == 1) {
              branch.rollback();
              throw new TransientException();
            }
            branch.prepare();
            branch.commitPrepared();
          }
        };

    assertRetried(() -> Service.call(body));

    assertEntries("order");
  }

  @ParameterizedTest
  @EnumSource(names = {"POSTGRESQL", "MARIADB"})
  void doesNotRetryPreparedBranch(Backend backend) throws Exception {
    setUpRetryRule(backend);

    assertFirstFailurePropagates(() -> {
      var preparedBranches = new ArrayList<XaBranch>();
      try {
        Service.call(() -> {
          var branch = new XaBranch();
          Ledger.insert(branch.getConnection(), "order");
          branch.prepare();
          preparedBranches.add(branch);
          Attempts.failFirst();
        });
      } finally {
        // This is what a transaction manager's recovery does.
        for (XaBranch branch : preparedBranches) {
          branch.commitPrepared();
          branch.close();
        }
      }
    });

    assertEntries("order");
  }

  @ParameterizedTest
  @EnumSource(names = {"POSTGRESQL", "MARIADB"})
  void doesNotRetryAfterOnePhaseCommit(Backend backend) throws Exception {
    setUpRetryRule(backend);
    Task body =
        () -> {
          try (var branch = new XaBranch()) {
            Ledger.insert(branch.getConnection(), "order");
            branch.commitOnePhase();
          }
          Attempts.failFirst();
        };

    assertFirstFailurePropagates(() -> Service.call(body));

    assertEntries("order");
  }

  @ParameterizedTest
  @EnumSource(names = {"POSTGRESQL", "MARIADB"})
  void doesNotRetryWriteInCallersBranch(Backend backend) throws Exception {
    useDatabase(backend);
    loadRules(METHOD + IDEMPOTENT_RETRY);

    assertFirstFailurePropagates(() -> {
      try (var branch = new XaBranch()) {
        Service.call(() -> {
          Ledger.insert(branch.getConnection(), "debit");
          Attempts.failFirst();
        });
        branch.commitOnePhase();
      }
    });

    assertEntries();
  }

  @Test
  void closingEnlistedConnectionDoesNotEndItsTransaction() throws Exception {
    setUpRetryRule(POSTGRESQL);

    assertFirstFailurePropagates(() -> {
      try (var branch = new XaBranch()) {
        Service.call(() -> {
          try (Connection handle = branch.getConnection()) {
            Ledger.insert(handle, "debit");
          }
          Attempts.failFirst();
        });
        branch.commitOnePhase();
      }
    });

    assertEntries();
  }
}
