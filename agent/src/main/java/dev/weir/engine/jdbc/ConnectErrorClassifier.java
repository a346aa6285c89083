package dev.weir.engine.jdbc;

import java.io.IOException;
import java.sql.SQLException;
import java.sql.SQLInvalidAuthorizationSpecException;
import java.sql.SQLNonTransientConnectionException;
import java.sql.SQLRecoverableException;
import java.sql.SQLTransientConnectionException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Classifies the exceptions of {@code getConnection} by SQLState, vendor code, type and message.
 *
 * <p>Repeating a rejected login can lock the account, so {@link #isUnavailable} is an allowlist.
 * {@link #isLoginFailure} takes precedence over it, because several drivers report a rejected login
 * with SQLState class 08 or with an {@link IOException} as the cause.
 */
final class ConnectErrorClassifier {
  private static final int MAX_LINKED_EXCEPTIONS = 32;

  /** "The server rejected the connection": a login error on Derby, Db2, Informix and PostgreSQL. */
  private static final String CONNECTION_REJECTED_STATE = "08004";

  /** PostgreSQL's SQLState for a role without the CONNECT privilege. */
  private static final String INSUFFICIENT_PRIVILEGE_STATE = "42501";

  private static final int MYSQL_TOO_MANY_CONNECTIONS = 1040;

  /** Vendor codes of login errors. None means an outage at connect time for another vendor. */
  private static final Set<Integer> LOGIN_CODES = new HashSet<>();

  static {
    // Oracle: wrong, null, locked or expired password; no CREATE SESSION; Kerberos.
    Collections.addAll(LOGIN_CODES, 1005, 1017, 1045, 17079, 17443, 28000, 28001, 28009, 28040);
    Collections.addAll(LOGIN_CODES, 12638, 18907, 18924, 18925, 18926, 18927);
    // SQL Server: no access to the database; failed, disabled, locked or expired login.
    Collections.addAll(LOGIN_CODES, 4060, 4064, 18452, 18456, 18470, 18486, 18487, 18488);
    // MySQL and MariaDB: access denied; blocked host; expired password; locked account.
    Collections.addAll(LOGIN_CODES, 1044, 1045, 1129, 1130, 1698, 1820, 1862);
    Collections.addAll(LOGIN_CODES, 3118, 3955, 4150, 4151);
    // Db2, then Informix.
    Collections.addAll(LOGIN_CODES, -1060, -1403, -4214, -30082, -951, -952);
    // H2's file password, then Snowflake.
    Collections.addAll(LOGIN_CODES, 90049, 390100, 390101, 390102);
  }

  /** For drivers and proxies that report a login error with a generic SQLState and no code. */
  private static final Pattern LOGIN_MESSAGE =
      Pattern.compile(
          "access denied|(authentication|login|logon) (failed|failure|denied)|no such user"
              + "|(invalid|incorrect|wrong|bad) (user|password|credential)|password has expired"
              + "|account is locked|error validating the login|public key retrieval is not allowed"
              + "|received fatal alert: (bad_certificate|certificate_|unknown_ca)",
          Pattern.CASE_INSENSITIVE);

  /** JAAS, GSS-API, SASL, JNDI and drivers' own types. Names, since their modules may be absent. */
  private static final Pattern LOGIN_TYPE =
      Pattern.compile("(Login|GSS|Sasl|Authentication|PasswordExpired|ExpiredPassword)Exception$");

  /** Connection, resource, shutdown and system error classes; timeouts; H2's own states. */
  private static final Pattern UNAVAILABLE_STATE =
      Pattern.compile("08|53|57|58|HYT|S1T|HY001|70100|90(020|030|067|098|108|121|135)");

  /** SQL Server and Azure SQL: paused, shutting down, failing over or out of resources. */
  private static final List<Integer> SQL_SERVER_UNAVAILABLE_CODES =
      Arrays.asList(
          4221, 6005, 10928, 10929, 17142, 17809, 40020, 40143, 40166, 40197, 40501, 40540, 40613,
          42108, 42109, 49918, 49919, 49920);

  /** MySQL and MariaDB, with SQLState HY000: out of disk, connections, memory or threads. */
  private static final List<Integer> MYSQL_UNAVAILABLE_CODES =
      Arrays.asList(1021, MYSQL_TOO_MANY_CONNECTIONS, 1041, 1135);

  /** Oracle: out of sessions, archive space or memory; not open; connection lost or timed out. */
  private static final List<Integer> ORACLE_UNAVAILABLE_CODES =
      Arrays.asList(
          18, 20, 257, 1033, 1034, 1035, 1089, 1090, 1092, 1109, 3113, 3114, 3135, 3136, 4030, 4031,
          12170, 27101);

  private static final int ORACLE_MIN_LISTENER_CODE = 12500;
  private static final int ORACLE_MAX_LISTENER_CODE = 12599;

  /** Timeouts, and the types that pools throw when no connection is free. */
  private static final Pattern TIMEOUT_TYPE =
      Pattern.compile("Timeout|PoolExhausted|PoolLimit|NoAvailableConnections");

  private static final Pattern TIMEOUT_MESSAGE =
      Pattern.compile("\\b(timeout|timed out)\\b(?!=)", Pattern.CASE_INSENSITIVE);

  private ConnectErrorClassifier() {}

  /**
   * Returns whether {@code thrown}, or a cause, next exception or suppressed exception of it,
   * reports rejected credentials or a locked, expired or unauthorized account.
   */
  static boolean isLoginFailure(Throwable thrown) {
    List<Throwable> linked = new ArrayList<>();
    linked.add(thrown);
    for (int i = 0; i < linked.size(); i++) {
      Throwable exception = linked.get(i);
      if (reportsLoginFailure(exception)) {
        return true;
      }
      addLinked(linked, exception.getCause());
      if (exception instanceof SQLException) {
        addLinked(linked, ((SQLException) exception).getNextException());
      }
      for (Throwable suppressed : exception.getSuppressed()) {
        addLinked(linked, suppressed);
      }
    }
    return false;
  }

  private static void addLinked(List<Throwable> linked, @Nullable Throwable exception) {
    if (exception != null && linked.size() < MAX_LINKED_EXCEPTIONS && !linked.contains(exception)) {
      linked.add(exception);
    }
  }

  private static boolean reportsLoginFailure(Throwable exception) {
    if (exception instanceof SQLException) {
      String state = getState(exception);
      int code = ((SQLException) exception).getErrorCode();
      if (exception instanceof SQLInvalidAuthorizationSpecException
          || state.startsWith("28")
          || state.equals(INSUFFICIENT_PRIVILEGE_STATE)
          || LOGIN_CODES.contains(code)) {
        return true;
      }
      if (state.equals(CONNECTION_REJECTED_STATE)
          && code != MYSQL_TOO_MANY_CONNECTIONS
          && exception.getCause() == null) {
        return true;
      }
    }
    return hasType(exception, LOGIN_TYPE) || LOGIN_MESSAGE.matcher(getMessage(exception)).find();
  }

  /**
   * Returns whether the exception is known to mean an unreachable or unhealthy database, or an
   * exhausted pool.
   *
   * @param causes the exception followed by its causes, for which {@link #isLoginFailure} is false
   */
  static boolean isUnavailable(List<Throwable> causes) {
    int innermostSqlIndex = 0;
    for (int i = 0; i < causes.size(); i++) {
      if (causes.get(i) instanceof SQLException) {
        if (hasUnavailableCode((SQLException) causes.get(i))) {
          return true;
        }
        innermostSqlIndex = i;
      }
    }
    // A pool's timeout wraps the driver's last error, which may be an unrecognized login error.
    // Only that error and its causes decide.
    for (Throwable cause : causes.subList(innermostSqlIndex, causes.size())) {
      if (isIoErrorOrTimeout(cause)) {
        return true;
      }
    }
    return false;
  }

  private static boolean hasUnavailableCode(SQLException exception) {
    String state = getState(exception);
    int code = exception.getErrorCode();
    if (UNAVAILABLE_STATE.matcher(state).lookingAt()) {
      return true;
    }
    if (getMessage(exception).contains("ORA-")) {
      return ORACLE_UNAVAILABLE_CODES.contains(code)
          || (code >= ORACLE_MIN_LISTENER_CODE && code <= ORACLE_MAX_LISTENER_CODE);
    }
    if (state.equals("HY000")) {
      return MYSQL_UNAVAILABLE_CODES.contains(code);
    }
    // SQL Server's driver uses 42000 for these with xopenStates=true.
    return (state.startsWith("S0") || state.equals("42000"))
        && SQL_SERVER_UNAVAILABLE_CODES.contains(code);
  }

  private static boolean isIoErrorOrTimeout(Throwable exception) {
    if (exception instanceof IOException
        || exception instanceof SQLRecoverableException
        || hasType(exception, TIMEOUT_TYPE)) {
      return true;
    }
    // MariaDB's driver uses the connection exception types for any SQLState that it does not know.
    // Commons Pool throws NoSuchElementException when it cannot supply a valid connection.
    return getState(exception).isEmpty()
        && (exception instanceof SQLTransientConnectionException
            || exception instanceof SQLNonTransientConnectionException
            || exception instanceof NoSuchElementException
            || TIMEOUT_MESSAGE.matcher(getMessage(exception)).find());
  }

  private static boolean hasType(Throwable exception, Pattern className) {
    for (Class<?> type = exception.getClass(); type != null; type = type.getSuperclass()) {
      if (className.matcher(type.getName()).find()) {
        return true;
      }
    }
    return false;
  }

  private static String getState(Throwable exception) {
    String state =
        exception instanceof SQLException ? ((SQLException) exception).getSQLState() : null;
    return state == null ? "" : state;
  }

  private static String getMessage(Throwable exception) {
    String message = exception.getMessage();
    return message == null ? "" : message;
  }
}
