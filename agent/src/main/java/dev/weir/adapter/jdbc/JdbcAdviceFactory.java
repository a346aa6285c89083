package dev.weir.adapter.jdbc;

import dev.weir.adapter.spi.DetachedCallRegistry;
import dev.weir.adapter.spi.WeakIdentityMap;
import dev.weir.engine.Engine;
import dev.weir.weave.MethodAdvice;

/**
 * Creates the JDBC advice and holds its shared state. Never loaded in an application without a
 * driver or pool.
 */
final class JdbcAdviceFactory {
  private final Engine engine;
  private final DatabaseResolver databaseResolver = new DatabaseResolver();
  private final WeakIdentityMap<PreparedStatementInfo> preparedStatements = new WeakIdentityMap<>();
  private final DetachedCallRegistry borrowedConnections;

  JdbcAdviceFactory(Engine engine) {
    this.engine = engine;
    borrowedConnections = DetachedCallRegistry.create(engine.scheduler);
  }

  MethodAdvice createAdvice(JdbcModule.Role role) {
    switch (role) {
      case DRIVER:
      case DATA_SOURCE:
        return new GetConnectionAdvice(
            engine, databaseResolver, borrowedConnections, role == JdbcModule.Role.DRIVER);
      case CONNECTION_CLOSE:
        return new ConnectionCloseAdvice(borrowedConnections);
      case POOL_MAINTENANCE:
        return new SuppressionAdvice(JdbcThreadState.ALL);
      case STATEMENT:
      case BATCH_STATEMENT:
        return new StatementExecuteAdvice(
            engine, databaseResolver, preparedStatements, role == JdbcModule.Role.BATCH_STATEMENT);
      case COMMIT:
      case AUTO_COMMIT:
      case ROLLBACK:
      case SAVEPOINT_ROLLBACK:
      case DISCONNECT:
        return new TransactionEndAdvice(databaseResolver, role);
      case XA_START:
      case XA_COMMIT:
      case XA_ROLLBACK:
        return XaResourceAdvice.create(role);
      case BULK_WRITE:
        return new BulkWriteAdvice();
      case ADD_BATCH:
        return new AddBatchAdvice();
      case INTERRUPT_MASK:
        return new JdbcInterruptMaskAdvice();
      case DRIVER_STATEMENT:
        return new DriverStatementAdvice();
      case PREPARE:
        return new PrepareStatementAdvice(engine, preparedStatements);
      case STATEMENT_CLOSE:
        return new StatementCloseAdvice(preparedStatements);
      case PARAMETER:
        return new StreamParameterAdvice(preparedStatements);
    }
    throw new IllegalArgumentException(role.name());
  }
}
