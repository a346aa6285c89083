package dev.weir.jdbc;

import static com.example.fixture.jdbc.Database.POOL_SIZE;
import static dev.weir.harness.Awaits.waitUntil;
import static dev.weir.harness.LoadGenerator.countAdmitted;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.example.fixture.jdbc.Pool;
import com.example.fixture.jdbc.Session.Style;
import dev.weir.harness.Jdk;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Tests that Weir does not interfere with pool maintenance. */
abstract class PoolContract extends AdmissionContract {
  PoolContract(Jdk jdk) {
    super(jdk);
  }

  @Test
  void rejectionsDoNotEvictConnections() throws Exception {
    loadJdbcRule("limit = 0/s");
    List<Integer> sessionIds = fillPool();

    assertThat(countAdmitted(12, () -> tryExecute(Style.PREPARED, INSERT_SQL))).isZero();

    assertThat(fillPool()).isEqualTo(sessionIds);
  }

  @Test
  void validationOnBorrowOrInBackgroundIsNeitherRejectedNorCounted() throws Exception {
    loadJdbcRule("limit = 1/day");
    int initialValidationCount = inspector.getValidationCount();
    List<Integer> sessionIds = fillPool();
    int validationCountAfterBorrow = inspector.getValidationCount();
    assertThat(validationCountAfterBorrow).isGreaterThan(initialValidationCount);

    waitUntil(
        () -> assertThat(inspector.getValidationCount()).isGreaterThan(validationCountAfterBorrow));

    assertThat(countAdmitted(2, () -> tryExecute(Style.PLAIN, INSERT_SQL))).isOne();
    assertThat(fillPool()).isEqualTo(sessionIds);
  }

  @Test
  void timeoutEndsPoolWaitAndEachRetryAcquiresPermit() throws Exception {
    assumePooled();
    runWithPoolExhausted(() -> {
      String ruleName =
          loadJdbcRule(
              "on = connect, timeout = 30ms, limit = 3/day, retry { attempts = 3, backoff = 1ms }");

      SQLException failure = catchSqlException(database::connect);

      assertThat(failure.getSQLState()).isEqualTo(TIMED_OUT_STATE);
      assertThat(failure.getMessage()).contains(ruleName, "timeout of 30ms");
      assertRejected(ruleName, database::connect);
    });
    loadJdbcRule("on = connect, timeout = 1h");
    assertThat(fillPool()).hasSize(POOL_SIZE);
  }

  /** Borrows all connections at once, and returns their session IDs. */
  private List<Integer> fillPool() throws Exception {
    assumePooled();
    List<Integer> sessionIds = new ArrayList<>();
    runWithPoolExhausted(() -> sessionIds.addAll(inspector.getSessionIds()));
    return sessionIds;
  }

  private void assumePooled() {
    assumeTrue(pool != Pool.NONE, "there is no pool");
  }
}
