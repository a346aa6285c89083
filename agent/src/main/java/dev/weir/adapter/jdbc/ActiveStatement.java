package dev.weir.adapter.jdbc;

import java.sql.Connection;
import java.sql.Statement;

/** An executing statement and its connection, which some drivers do not return during execution. */
final class ActiveStatement {
  final DriverDialect dialect;
  final Statement statement;
  final Connection connection;

  ActiveStatement(DriverDialect dialect, Statement statement, Connection connection) {
    this.dialect = dialect;
    this.statement = statement;
    this.connection = connection;
  }
}
