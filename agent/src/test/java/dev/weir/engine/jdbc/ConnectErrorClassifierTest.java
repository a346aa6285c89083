package dev.weir.engine.jdbc;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.guard.CallOutcome;
import java.io.IOException;
import java.net.ConnectException;
import java.sql.SQLException;
import java.sql.SQLTimeoutException;
import java.sql.SQLTransientConnectionException;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.Objects;
import java.util.concurrent.TimeoutException;
import java.util.stream.Stream;
import javax.net.ssl.SSLHandshakeException;
import javax.security.auth.login.FailedLoginException;
import javax.security.sasl.SaslException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ConnectErrorClassifierTest {
  private static CallOutcome classify(Throwable thrown) {
    List<Throwable> causes =
        Stream.iterate(thrown, Objects::nonNull, Throwable::getCause).limit(16).toList();
    return SqlExceptionClassifier.classify(causes, true);
  }

  /** Returns {@code error} alone and in each of the wrappers that pools use. */
  private static List<Throwable> wrapLikePools(SQLException error) {
    return List.of(
        error,
        new SQLTransientConnectionException("request timed out", error.getSQLState(), error),
        new IllegalStateException("Failed to initialize pool", error),
        new SQLException("Cannot create PoolableConnectionFactory", error),
        new SQLException("Connections could not be acquired", new Exception(error)),
        new SQLTimeoutException("wait millis 100, active 0", error));
  }

  /** A connect error is {@code DECLINED} if and only if it is a login failure. */
  private static void assertClassification(
      String vendor, SQLException error, CallOutcome expectedOutcome) {
    for (Throwable thrown : wrapLikePools(error)) {
      assertThat(classify(thrown)).as("%s: %s", vendor, thrown).isEqualTo(expectedOutcome);
      assertThat(SqlExceptionClassifier.isLoginFailure(thrown))
          .as("%s: %s", vendor, thrown)
          .isEqualTo(expectedOutcome == CallOutcome.DECLINED);
    }
  }

  @ParameterizedTest
  @CsvSource(
      textBlock =
          """
          Oracle,     72000,   1017,
          Oracle,     72000,   1045,
          Oracle,     99999,  28000,
          Oracle,     99999,  28001,
          Oracle,     08000,  17079,
          Oracle,     08006,  18925,
          SQL Server, S0001,  18456,
          SQL Server, 08001,  18456,
          SQL Server, S0001,  18486,
          SQL Server, S0001,  18487,
          SQL Server, S0001,  18488,
          SQL Server, 08001,   4060,
          MariaDB,    HY000,   4150,
          MariaDB,    HY000,   4151,
          MySQL,      28000,   1045,
          MySQL,      42000,   1044,
          MySQL,      S1000,   1862,
          MySQL,      HY000,   3118,
          MySQL,      08001,      0, Public Key Retrieval is not allowed
          Db2,        28000,  -4214,
          Db2,        08001, -30082,
          Informix,   IX000,   -952,
          Derby,      08004,  40000,
          PostgreSQL, 28P01,      0,
          PostgreSQL, 08004,      0,
          PostgreSQL, 42501,      0,
          PgBouncer,  08P01,      0, FATAL: SASL authentication failed
          H2,         28000,  28000,
          H2,         90049,  90049,
          Snowflake,  08001, 390100,
          """)
  void loginErrorIsNotAFailure(String vendor, String state, int code, String message) {
    assertClassification(vendor, new SQLException(message, state, code), CallOutcome.DECLINED);
  }

  @ParameterizedTest
  @CsvSource(
      textBlock =
          """
          Oracle,     66000, 12516, ORA-12516
          Oracle,     08006, 17002, ORA-17002
          Oracle,     61000,    20, ORA-00020
          Oracle,     72000,  1109, ORA-01109
          SQL Server, 08S01,     0,
          SQL Server, S0001, 40613,
          MySQL,      08004,  1040,
          MariaDB,    HY000,  1040,
          Db2,        08001, -4499,
          PostgreSQL, 53300,     0,
          PostgreSQL, 57P03,     0,
          PgBouncer,  08P01,     0, FATAL: no more connections allowed
          H2,         90067, 90067,
          Weir,       53T00,     0,
          Weir,       53D00,     0,
          """)
  void outageIsAFailure(String vendor, String state, int code, String message) {
    assertClassification(vendor, new SQLException(message, state, code), CallOutcome.FAILURE);
  }

  @ParameterizedTest
  @CsvSource(
      textBlock =
          """
          Oracle,     72000,  1040, ORA-01040
          Oracle,     99999, 28273, ORA-28273
          SQL Server, S0001, 17892,
          MySQL,      42000,  1049,
          MySQL,      42000,  1203,
          PostgreSQL, 3D000,     0,
          unknown,    XX123,     7, the session timeout is invalid
          unknown,         ,     0, cannot use jdbc:acme://db?timeout=5
          """)
  void unrecognizedErrorIsNotAFailure(String vendor, String state, int code, String message) {
    assertClassification(vendor, new SQLException(message, state, code), CallOutcome.UNKNOWN);
  }

  @Test
  void ioErrorTimeoutOrExhaustedPoolIsAFailure() {
    assertThat(
            List.of(
                new SQLException("refused", "JZ006", new ConnectException()),
                new SQLException("refused", "08004", new ConnectException()),
                new IllegalStateException(new IOException()),
                new SQLException(new TimeoutException()),
                new SQLException("pool error", new NoSuchElementException()),
                new SQLException("Sorry, acquisition timeout!"),
                new SQLTransientConnectionException()))
        .allSatisfy(thrown -> assertThat(classify(thrown)).isEqualTo(CallOutcome.FAILURE));
  }

  @Test
  void loginErrorTakesPrecedenceOverAConnectionState() {
    SQLException withNext = new SQLException("failed", "08001");
    withNext.setNextException(new SQLException("failed", "28000"));
    SQLException withSuppressed = new SQLException("failed", "08001", new ConnectException());
    withSuppressed.addSuppressed(new SQLException("failed", "28P01"));

    assertThat(
            List.of(
                withNext,
                withSuppressed,
                new SQLException("failed", "53T00", new SQLException("failed", "72000", 1017)),
                new SQLException("failed", "08001", new Exception("Access denied for user 'a'")),
                new SQLException("failed", "08S01", new FailedLoginException()),
                new SQLException("failed", "08S01", new SaslException()),
                new SQLException(
                    new SSLHandshakeException("Received fatal alert: bad_certificate"))))
        .allSatisfy(thrown -> assertThat(classify(thrown)).isEqualTo(CallOutcome.DECLINED));
  }

  @Test
  void cyclicCausesTerminate() {
    Exception first = new Exception();
    first.initCause(new SQLException("failed", first));

    assertThat(SqlExceptionClassifier.isLoginFailure(first)).isFalse();
  }
}
