package dev.weir.adapter.jdbc;

import dev.weir.engine.Engine;
import dev.weir.rule.Rule;
import dev.weir.weave.AdviceMode;
import dev.weir.weave.InstrumentationModule;
import dev.weir.weave.MethodAdvice;
import dev.weir.weave.MethodPointcut;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Pointcuts for JDBC. */
public final class JdbcModule extends InstrumentationModule<JdbcModule.Role> {
  private static final String STATEMENT = "java.sql.Statement";
  private static final String CONNECTION = "java.sql.Connection";
  private static final String XA_RESOURCE = "javax.transaction.xa.XAResource";
  private static final String XID_PARAMETER = "(Ljavax/transaction/xa/Xid;";
  private static final String SQL_PARAMETER = "(Ljava/lang/String;";

  /** Some drivers implement these methods with statements, which must never be rejected. */
  private static final String[] CONNECTION_CONTROL_METHODS = {
    "commit()",
    "rollback(",
    "isValid(",
    "setAutoCommit(",
    "setSavepoint(",
    "releaseSavepoint(",
    "setTransactionIsolation(",
    "getTransactionIsolation()",
    "setReadOnly(",
    "isReadOnly()",
    "setCatalog(",
    "getCatalog()",
    "setSchema(",
    "getSchema()",
    // These look up a procedure's parameters, or the columns to return.
    "prepareCall(",
    "prepareStatement" + SQL_PARAMETER + "["
  };

  /**
   * Each row is a type followed by the methods in which a pool opens or validates connections for
   * itself.
   */
  private static final String[][] POOL_MAINTENANCE_METHODS = {
    {
      "com.zaxxer.hikari.pool.PoolBase", "newConnection(", "isConnectionAlive(", "isConnectionDead("
    },
    {"org.apache.tomcat.jdbc.pool.PooledConnection", "connect(", "validate("},
    {
      "com.alibaba.druid.pool.DruidAbstractDataSource",
      "createPhysicalConnection(",
      "validateConnection(",
      "testConnectionInternal("
    },
    {
      "com.mchange.v2.resourcepool.ResourcePool$Manager",
      "acquireResource(",
      "refurbishIdleResource(",
      "refurbishResourceOnCheckout(",
      "refurbishResourceOnCheckin("
    },
    {"javax.sql.ConnectionPoolDataSource", "getPooledConnection("},
    {"javax.sql.XADataSource", "getXAConnection("},
    {"javax.resource.spi.ManagedConnectionFactory", "createManagedConnection("},
    {"jakarta.resource.spi.ManagedConnectionFactory", "createManagedConnection("},
  };

  /** Each row is a type followed by the methods in which a driver executes internal statements. */
  private static final String[][] DRIVER_STATEMENT_METHODS = {
    {
      "java.sql.DatabaseMetaData",
      "getTables(",
      "getColumns(",
      "getSchemas(",
      "getCatalogs(",
      "getPrimaryKeys(",
      "getImportedKeys(",
      "getExportedKeys(",
      "getCrossReference(",
      "getIndexInfo(",
      "getBestRowIdentifier(",
      "getVersionColumns(",
      "getTablePrivileges(",
      "getColumnPrivileges(",
      "getProcedures(",
      "getProcedureColumns(",
      "getFunctions(",
      "getFunctionColumns(",
      "getTypeInfo(",
      "getUDTs(",
      "getSQLKeywords(",
      "getUserName(",
      "isReadOnly(",
      "getDefaultTransactionIsolation(",
      "getMaxIndexKeys(",
      "getMaxNameLength("
    },
    {"org.postgresql.jdbc.PgResultSetMetaData", "fetchFieldMetaData("},
    {"org.mariadb.jdbc.Connection", "getLowercaseTableNames(", "getWarnings("},
    {"org.mariadb.jdbc.BaseCallableStatement", "getParameterMetaData("},
    {"com.mysql.cj.jdbc.ClientPreparedStatement", "getMetaData("},
    // The last two are how MariaDB's and MySQL's drivers send every XA command.
    {XA_RESOURCE, "prepare(", "commit(", "rollback(", "recover(", "execute(", "dispatchCommand("},
  };

  /** The setters that accept a value that can be read only once. */
  private static final String[] STREAM_SETTERS = {
    "setAsciiStream(I",
    "setBinaryStream(I",
    "setCharacterStream(I",
    "setNCharacterStream(I",
    "setUnicodeStream(I",
    "setBlob(I",
    "setClob(I",
    "setNClob(I",
    "setSQLXML(I",
    "setObject(I"
  };

  /**
   * Each row is a type followed by its methods that may do I/O, in addition to those listed above.
   */
  private static final String[][] BLOCKING_METHODS = {
    {"java.sql.Driver", "connect("},
    {CONNECTION, "prepareStatement(", "createStatement(", "getMetaData(", "close("},
    {
      STATEMENT,
      "execute(",
      "executeQuery(",
      "executeUpdate(",
      "executeLargeUpdate(",
      "executeBatch(",
      "executeLargeBatch(",
      "getMoreResults(",
      "getGeneratedKeys(",
      "close("
    },
    {
      "java.sql.ResultSet",
      "next(",
      "previous(",
      "first(",
      "last(",
      "absolute(",
      "relative(",
      "insertRow(",
      "updateRow(",
      "deleteRow(",
      "refreshRow(",
      "close("
    },
  };

  /** Each row is a type followed by its methods that write without a statement. */
  private static final String[][] BULK_WRITES = {
    {"org.postgresql.copy.CopyManager", "copyIn("},
    {"org.postgresql.largeobject.LargeObject", "write(", "truncate(", "truncate64("},
    {"com.microsoft.sqlserver.jdbc.SQLServerBulkCopy", "writeToServer("},
  };

  /** DBCP 1 and 2, each also as Tomcat bundles it. */
  private static final String[] DBCP_PACKAGES = {
    "org.apache.commons.dbcp",
    "org.apache.commons.dbcp2",
    "org.apache.tomcat.dbcp.dbcp",
    "org.apache.tomcat.dbcp.dbcp2"
  };

  /** Each group is woven when a rule first needs it. */
  private enum PointcutGroup {
    CONNECTIONS,
    REPLAYABLE_CONNECTIONS,
    STATEMENTS,
    REPLAYABLE_STATEMENTS,
    PREPARED_SQL,
    PARAMETERS,
    TRANSACTIONS,
    BATCHES,
    INTERRUPT_MASKS
  }

  /** Identifies the advice for a pointcut. */
  enum Role {
    DRIVER,
    DATA_SOURCE,
    CONNECTION_CLOSE,
    POOL_MAINTENANCE,
    STATEMENT,
    DRIVER_STATEMENT,
    PREPARE,
    STATEMENT_CLOSE,
    PARAMETER,
    BATCH_STATEMENT,
    COMMIT,
    AUTO_COMMIT,
    ROLLBACK,
    SAVEPOINT_ROLLBACK,
    DISCONNECT,
    XA_START,
    XA_COMMIT,
    XA_ROLLBACK,
    ADD_BATCH,
    BULK_WRITE,
    INTERRUPT_MASK
  }

  private final Engine engine;
  private final Set<PointcutGroup> addedGroups = EnumSet.noneOf(PointcutGroup.class);
  private @Nullable JdbcAdviceFactory adviceFactory;

  public JdbcModule(Engine engine) {
    super(null, "/sql/");
    this.engine = engine;
  }

  /** The types of JDBC and XA are interfaces, and only their implementations are woven. */
  @Override
  protected boolean weavesJdkTypes() {
    return false;
  }

  @Override
  protected MethodAdvice createAdvice(Role role) {
    if (adviceFactory == null) {
      adviceFactory = new JdbcAdviceFactory(engine);
    }
    return adviceFactory.createAdvice(role);
  }

  /** Adds and returns the pointcuts that {@code rule} needs, excluding those returned earlier. */
  public List<MethodPointcut> addPointcutsForRule(Rule rule) {
    boolean tracksWrites = rule.tracksWrites();
    boolean boundsNestedCalls = rule.boundsNestedCalls();
    boolean needsExecution = rule.selector.target.executesSql() && !rule.executionPolicy.isEmpty();
    boolean onConnect = rule.selector.onConnect;
    boolean guardsStatements = rule.selector.target.executesSql() && !onConnect;
    int previousCount = pointcuts.size();
    // Statement rules need these too, to distinguish application statements from pool and driver
    // statements.
    if (addedGroups.add(PointcutGroup.CONNECTIONS)) {
      addConnectPointcuts(AdviceMode.LEAN, AdviceMode.FULL);
      addPointcut(Role.CONNECTION_CLOSE, AdviceMode.LEAN, CONNECTION, "close()", "abort(");
      addPoolMaintenancePointcuts();
    }
    if ((tracksWrites || guardsStatements) && addedGroups.add(PointcutGroup.STATEMENTS)) {
      addExecutePointcuts(AdviceMode.LEAN, AdviceMode.FULL);
      addPointcut(Role.DRIVER_STATEMENT, AdviceMode.LEAN, CONNECTION, CONNECTION_CONTROL_METHODS);
      addPointcuts(Role.DRIVER_STATEMENT, DRIVER_STATEMENT_METHODS);
    }
    // The same methods again with a ProceedingJoinPoint, which costs an allocation per call.
    if ((boundsNestedCalls || (needsExecution && onConnect))
        && addedGroups.add(PointcutGroup.REPLAYABLE_CONNECTIONS)) {
      addConnectPointcuts(AdviceMode.REPLAYABLE, AdviceMode.REPLAYABLE);
    }
    if ((boundsNestedCalls || (needsExecution && !onConnect))
        && addedGroups.add(PointcutGroup.REPLAYABLE_STATEMENTS)) {
      addExecutePointcuts(AdviceMode.REPLAYABLE, AdviceMode.REPLAYABLE);
    }
    if ((tracksWrites || rule.readsSql() || rule.retriesStatements())
        && addedGroups.add(PointcutGroup.PREPARED_SQL)) {
      addPointcut(Role.PREPARE, AdviceMode.FULL, STATEMENT, "addBatch" + SQL_PARAMETER);
      addPointcut(
          Role.PREPARE,
          AdviceMode.FULL,
          CONNECTION,
          "prepareStatement" + SQL_PARAMETER,
          "prepareCall" + SQL_PARAMETER);
      addPointcut(Role.STATEMENT_CLOSE, AdviceMode.LEAN, STATEMENT, "close()");
    }
    if (rule.retriesStatements() && addedGroups.add(PointcutGroup.PARAMETERS)) {
      addPointcut(Role.PARAMETER, AdviceMode.FULL, "java.sql.PreparedStatement", STREAM_SETTERS);
    }
    if ((tracksWrites || rule.retriesStatements() || rule.delaysMethods())
        && addedGroups.add(PointcutGroup.TRANSACTIONS)) {
      addTransactionPointcuts();
    }
    if (rule.tracksAttempts() && addedGroups.add(PointcutGroup.BATCHES)) {
      addPointcut(Role.ADD_BATCH, AdviceMode.LEAN, STATEMENT, "addBatch(");
      addPointcut(
          Role.BULK_WRITE,
          AdviceMode.LEAN,
          "java.sql.ResultSet",
          "insertRow(",
          "updateRow(",
          "deleteRow(");
    }
    boolean mayInterrupt =
        rule.executionPolicy.timeoutNanos > 0
            && (onConnect || rule.selector.target.runsApplicationCode());
    if (mayInterrupt && addedGroups.add(PointcutGroup.INTERRUPT_MASKS)) {
      addPointcut(Role.INTERRUPT_MASK, AdviceMode.LEAN, CONNECTION, CONNECTION_CONTROL_METHODS);
      addPointcuts(Role.INTERRUPT_MASK, BLOCKING_METHODS);
      addPointcuts(Role.INTERRUPT_MASK, DRIVER_STATEMENT_METHODS);
      addPointcuts(Role.INTERRUPT_MASK, BULK_WRITES);
    }
    return new ArrayList<>(pointcuts.subList(previousCount, pointcuts.size()));
  }

  private void addTransactionPointcuts() {
    // H2 commits when the isolation level is set.
    addPointcut(Role.COMMIT, AdviceMode.LEAN, CONNECTION, "commit()", "setTransactionIsolation(");
    addPointcuts(Role.BULK_WRITE, BULK_WRITES);
    addPointcut(Role.AUTO_COMMIT, AdviceMode.FULL, CONNECTION, "setAutoCommit(Z)");
    addPointcut(Role.ROLLBACK, AdviceMode.LEAN, CONNECTION, "rollback()");
    addPointcut(
        Role.SAVEPOINT_ROLLBACK, AdviceMode.LEAN, CONNECTION, "rollback(Ljava/sql/Savepoint;)");
    addPointcut(Role.DISCONNECT, AdviceMode.LEAN, CONNECTION, "close()", "abort(");
    addPointcut(Role.XA_START, AdviceMode.FULL, XA_RESOURCE, "start" + XID_PARAMETER);
    addPointcut(
        Role.XA_COMMIT,
        AdviceMode.FULL,
        XA_RESOURCE,
        "prepare" + XID_PARAMETER,
        "commit" + XID_PARAMETER);
    addPointcut(Role.XA_ROLLBACK, AdviceMode.FULL, XA_RESOURCE, "rollback" + XID_PARAMETER);
  }

  private void addExecutePointcuts(AdviceMode preparedMode, AdviceMode plainMode) {
    for (String methodName :
        new String[] {"execute", "executeQuery", "executeUpdate", "executeLargeUpdate"}) {
      addPointcut(Role.STATEMENT, preparedMode, STATEMENT, methodName.concat("()"));
      addPointcut(Role.STATEMENT, plainMode, STATEMENT, methodName.concat(SQL_PARAMETER));
    }
    addPointcut(
        Role.BATCH_STATEMENT, preparedMode, STATEMENT, "executeBatch()", "executeLargeBatch()");
  }

  private void addConnectPointcuts(AdviceMode dataSourceMode, AdviceMode driverMode) {
    addPointcut(Role.DRIVER, driverMode, "java.sql.Driver", "connect" + SQL_PARAMETER);
    String[] getConnectionMethods = {
      "getConnection()", "getConnection" + SQL_PARAMETER + "Ljava/lang/String;)"
    };
    addPointcut(Role.DATA_SOURCE, dataSourceMode, "javax.sql.DataSource", getConnectionMethods);
    // Tomcat's pool inherits getConnection from this class, which is itself no DataSource.
    addPointcut(
        Role.DATA_SOURCE,
        dataSourceMode,
        "org.apache.tomcat.jdbc.pool.DataSourceProxy",
        getConnectionMethods);
  }

  private void addPoolMaintenancePointcuts() {
    addPointcuts(Role.POOL_MAINTENANCE, POOL_MAINTENANCE_METHODS);
    for (String dbcpPackage : DBCP_PACKAGES) {
      addPointcut(
          Role.POOL_MAINTENANCE,
          AdviceMode.LEAN,
          dbcpPackage + ".PoolableConnectionFactory",
          "makeObject(",
          "validateObject(",
          "validateConnection(");
    }
  }

  private void addPointcuts(Role role, String[][] rows) {
    for (String[] row : rows) {
      addPointcut(role, AdviceMode.LEAN, row[0], Arrays.copyOfRange(row, 1, row.length));
    }
  }
}
