package dev.weir.jdbc;

import static org.assertj.core.api.Assertions.assertThat;

import com.example.fixture.jdbc.Session;
import com.example.fixture.jdbc.Session.Style;
import dev.weir.harness.Jdk;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.CsvSource;

/** Pointcuts are woven on demand, so each kind of rule must also work as the only rule in a JVM. */
class FirstRuleIT {
  @Nested
  @ParameterizedClass
  @CsvSource("H2, DBCP2")
  class OnConnect extends JdbcSuite {
    OnConnect() {
      super(Jdk.JDK_17);
    }

    @Test
    void holdsPermitUntilConnectionIsClosed() throws Exception {
      String ruleName = loadJdbcRule("on = connect, concurrency = 1");

      try (Session session = database.connect()) {
        session.execute(Style.PLAIN, INSERT_SQL);
        assertRejected(ruleName, database::connect);
      }
      assertThat(tryExecute(Style.PLAIN, INSERT_SQL)).isTrue();
    }
  }

  @Nested
  @ParameterizedClass
  @CsvSource("H2, HIKARI")
  class Deadline extends JdbcSuite {
    Deadline() {
      super(Jdk.JDK_8);
    }

    @Test
    void distinguishesPreparedQueryFromWrite() throws Exception {
      try (Session session = database.connect()) {
        loadRules(formatDeadlineRule("1s"));

        assertThat(session.runRequest("select 1", 1000, INSERT_SQL)).endsWith(REJECTED_STATE);
      }
    }
  }

  @Nested
  @ParameterizedClass
  @CsvSource("H2, HIKARI")
  class FaultInjectionAfterLimit extends JdbcSuite {
    FaultInjectionAfterLimit() {
      super(Jdk.JDK_17);
    }

    @Test
    void failsStatementPreparedBeforeFaultRuleWasLoaded() throws Exception {
      loadJdbcRule("sql = \"*\", limit = 1000/s");
      try (Session session = database.connect()) {
        session.execute(Style.REUSED, INSERT_SQL);

        loadJdbcRule("sql = \"insert*\"\n" + formatFaultInjection("error = true"));

        assertThat(catchSqlException(() -> session.execute(Style.REUSED, INSERT_SQL)).getSQLState())
            .isEqualTo(INJECTED_FAULT_STATE);
      }
    }
  }
}
