package dev.weir.engine.jdbc;

import dev.weir.engine.context.TransactionState;

/** The state of a JDBC connection's transaction. */
public final class JdbcTransactionState extends TransactionState {
  @Override
  protected boolean isDatabaseFailure(Throwable thrown) {
    return JdbcOperation.isFromDriver(thrown);
  }
}
