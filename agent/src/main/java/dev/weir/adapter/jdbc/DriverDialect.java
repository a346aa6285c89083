package dev.weir.adapter.jdbc;

import dev.weir.adapter.spi.ReflectionUtils;
import dev.weir.engine.context.TransactionState;
import dev.weir.engine.jdbc.SqlStatementType;
import java.lang.reflect.Method;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Driver-specific operations that the JDBC API does not provide. */
enum DriverDialect {
  POSTGRESQL {
    // Statement.cancel blocks execute from returning until the cancel completes, which takes ten
    // seconds if the network is down.
    @Override
    void cancel(ActiveStatement activeStatement) {
      invokeNoArgs(activeStatement.connection, "cancelQuery");
    }

    @Override
    boolean isInTransaction(Connection connection) {
      return !String.valueOf(invokeNoArgs(connection, "getTransactionState")).equals("IDLE");
    }

    @Override
    void recordCancel(Connection connection, DatabaseInfo database, TransactionState transaction) {
      // The driver's autosave may have rolled back to a savepoint.
      if (String.valueOf(invokeNoArgs(connection, "getTransactionState")).equals("FAILED")) {
        transaction.recordAbort();
      }
    }
  },

  MARIADB {
    @Override
    boolean isInTransaction(Connection connection) {
      return ((Integer) invokeGetter(invokeGetter(connection, "getContext"), "getServerStatus") & 1)
          != 0;
    }
  },

  MYSQL {
    @Override
    boolean isInTransaction(Connection connection) {
      Object session = invokeGetter(invokeGetter(connection, "getSession"), "getServerSession");
      return (Boolean) invokeGetter(session, "inTransactionOnServer");
    }
  },

  /**
   * In an embedded database, a late {@code Statement.cancel} stays on the cached command and fails
   * its next execution. A session-level cancel can be withdrawn.
   */
  H2 {
    @Override
    void cancel(ActiveStatement activeStatement) throws SQLException {
      Object session = invokeGetter(activeStatement.connection, "getSession");
      if ((Boolean) invokeGetter(session, "isRemote")) {
        activeStatement.statement.cancel();
      } else {
        invokeNoArgs(session, "cancel");
      }
    }

    @Override
    void withdrawCancel(ActiveStatement activeStatement, @Nullable String sql) {
      Object session = invokeGetter(activeStatement.connection, "getSession");
      if ((Boolean) invokeGetter(session, "isRemote")) {
        H2RemoteCancel.withdraw(activeStatement, sql);
      } else {
        Method setQueryTimeout =
            ReflectionUtils.requireMethod(session.getClass(), "setQueryTimeout", int.class);
        ReflectionUtils.invokeMethod(
            setQueryTimeout, session, invokeGetter(session, "getQueryTimeout"));
      }
    }
  },

  OTHER;

  /** The warning of MariaDB and MySQL that a non-transactional table keeps its changes. */
  private static final int INCOMPLETE_ROLLBACK_CODE = 1196;

  private static final ClassValue<Map<String, Method>> METHODS =
      new ClassValue<Map<String, Method>>() {
        @Override
        protected Map<String, Method> computeValue(Class<?> type) {
          return new ConcurrentHashMap<>();
        }
      };

  private static final ClassValue<DriverDialect> BY_STATEMENT_CLASS =
      new ClassValue<DriverDialect>() {
        @Override
        protected DriverDialect computeValue(Class<?> type) {
          return findByClassName(type);
        }
      };

  /** The databases on which a cancel undoes the statement and leaves its transaction intact. */
  private static final Pattern STATEMENT_LEVEL_CANCEL =
      Pattern.compile("jdbc:(mariadb|mysql|h2|oracle|db2):");

  static DriverDialect of(Statement statement) {
    return BY_STATEMENT_CLASS.get(statement.getClass());
  }

  /**
   * Matches the names of the classes that have the API used here. Older drivers use other names.
   */
  private static DriverDialect findByClassName(Class<?> statementClass) {
    for (Class<?> type = statementClass; type != null; type = type.getSuperclass()) {
      switch (type.getName()) {
        case "org.postgresql.jdbc.PgStatement":
          return POSTGRESQL;
        case "org.mariadb.jdbc.Statement":
          return MARIADB;
        case "com.mysql.cj.jdbc.StatementImpl":
          return MYSQL;
        case "org.h2.jdbc.JdbcStatement":
          return H2;
        default:
          break;
      }
    }
    return OTHER;
  }

  void cancel(ActiveStatement activeStatement) throws SQLException {
    activeStatement.statement.cancel();
  }

  /**
   * Returns whether a non-write statement of {@code statementType} may implicitly commit the open
   * transaction.
   */
  boolean commitsBefore(SqlStatementType statementType) {
    return statementType == SqlStatementType.BEGIN
        ? this == MARIADB || this == MYSQL
        : statementType == SqlStatementType.SESSION && this == H2;
  }

  /** Whether the rollback that has just returned may have left some of the writes. */
  boolean isRollbackIncomplete(Connection connection) {
    if (this != MARIADB && this != MYSQL) {
      return false;
    }
    JdbcThreadState threadState = JdbcThreadState.current();
    int suppressedKinds = threadState.suppress(JdbcThreadState.ALL);
    try (Statement statement = connection.createStatement();
        ResultSet warnings = statement.executeQuery("show warnings")) {
      while (warnings.next()) {
        if (warnings.getInt("Code") == INCOMPLETE_ROLLBACK_CODE) {
          return true;
        }
      }
      return false;
    } catch (SQLException e) {
      return true;
    } finally {
      threadState.unsuppress(suppressedKinds);
    }
  }

  /** Records what Weir's cancel of a statement has done to {@code transaction}. */
  void recordCancel(Connection connection, DatabaseInfo database, TransactionState transaction) {
    if (this == OTHER && !STATEMENT_LEVEL_CANCEL.matcher(database.name).lookingAt()) {
      transaction.recordPossibleAbort();
    }
  }

  /**
   * Called on the statement's thread after the statement has returned and no cancel is in progress.
   */
  void withdrawCancel(ActiveStatement activeStatement, @Nullable String sql) {}

  /**
   * Returns whether SQL has opened a transaction although the application's connection reports
   * auto-commit. Some pools only report the last value that was set.
   */
  boolean isInTransaction(Connection connection) throws SQLException {
    return !connection.getAutoCommit();
  }

  private static @Nullable Object invokeNoArgs(Object target, String methodName) {
    Class<?> type = target.getClass();
    return ReflectionUtils.invokeMethod(
        METHODS
            .get(type)
            .computeIfAbsent(methodName, unused -> ReflectionUtils.requireMethod(type, methodName)),
        target);
  }

  private static Object invokeGetter(Object target, String methodName) {
    return Objects.requireNonNull(invokeNoArgs(target, methodName), methodName);
  }
}
