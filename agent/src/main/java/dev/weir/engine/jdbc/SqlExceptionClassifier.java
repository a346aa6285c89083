package dev.weir.engine.jdbc;

import dev.weir.guard.CallOutcome;
import java.io.IOException;
import java.sql.SQLException;
import java.sql.SQLNonTransientConnectionException;
import java.sql.SQLRecoverableException;
import java.sql.SQLTimeoutException;
import java.sql.SQLTransientConnectionException;
import java.util.Arrays;
import java.util.List;

/**
 * Distinguishes an unhealthy database from an invalid statement. It is a separate class because a
 * JVM may lack {@code java.sql}.
 */
public final class SqlExceptionClassifier {
  /**
   * SQLState prefixes for connection, resource, cancellation, shutdown and system errors, and for
   * timeouts in three dialects.
   */
  private static final String[] UNHEALTHY_STATE_PREFIXES = {
    "08", "53", "57", "58", "HYT", "S1T", "HY001", "70100"
  };

  /** MySQL and MariaDB codes with SQLState HY000: out of disk, memory or table space; timeouts. */
  private static final List<Integer> UNHEALTHY_VENDOR_CODES =
      Arrays.asList(1021, 1041, 1114, 1205, 3024);

  private SqlExceptionClassifier() {}

  public static CallOutcome classify(List<Throwable> causes, boolean isConnecting) {
    if (isConnecting) {
      return classifyConnectError(causes);
    }
    if (!(causes.get(0) instanceof SQLException)) {
      return CallOutcome.UNKNOWN;
    }
    for (Throwable cause : causes) {
      String state = cause instanceof SQLException ? ((SQLException) cause).getSQLState() : null;
      if (state != null && !state.isEmpty()) {
        for (String prefix : UNHEALTHY_STATE_PREFIXES) {
          if (state.startsWith(prefix)) {
            return CallOutcome.FAILURE;
          }
        }
        if (state.equals("HY000")
            && UNHEALTHY_VENDOR_CODES.contains(((SQLException) cause).getErrorCode())) {
          return CallOutcome.FAILURE;
        }
        // Warning, data, constraint, transaction and syntax classes, whatever exception type the
        // driver uses. MariaDB's driver reports any unknown SQLState as a transient connection
        // error.
        if (state.charAt(0) <= '4' || cause instanceof SQLTransientConnectionException) {
          return CallOutcome.DECLINED;
        }
      }
      if (cause instanceof SQLTimeoutException
          || cause instanceof SQLRecoverableException
          || cause instanceof SQLTransientConnectionException
          || cause instanceof SQLNonTransientConnectionException
          || cause instanceof IOException) {
        return CallOutcome.FAILURE;
      }
    }
    return CallOutcome.DECLINED;
  }

  /**
   * Returns whether {@code thrown}, from {@code getConnection}, reports a rejected login, however a
   * pool has wrapped it. Retrying one can lock the account, and counting it would open the breaker
   * for users with valid credentials.
   */
  public static boolean isLoginFailure(Throwable thrown) {
    return ConnectErrorClassifier.isLoginFailure(thrown);
  }

  private static CallOutcome classifyConnectError(List<Throwable> causes) {
    if (!(causes.get(0) instanceof Exception)) {
      return CallOutcome.UNKNOWN;
    }
    if (isLoginFailure(causes.get(0))) {
      return CallOutcome.DECLINED;
    }
    return ConnectErrorClassifier.isUnavailable(causes) ? CallOutcome.FAILURE : CallOutcome.UNKNOWN;
  }
}
