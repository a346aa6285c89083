package dev.weir.adapter.jdbc;

import dev.weir.engine.jdbc.SqlClassifier;
import dev.weir.engine.jdbc.SqlStatementType;
import java.sql.Statement;
import org.jspecify.annotations.Nullable;

/** The state of a prepared statement. */
final class PreparedStatementInfo {
  final String sql;
  final SqlStatementType statementType;

  /** Permanently false once a stream parameter is set, or if one could have been set undetected. */
  volatile boolean isReplayable;

  private @Nullable ConnectionInfo connectionInfo;

  PreparedStatementInfo(String sql, boolean areParametersTracked) {
    this.sql = sql;
    statementType = SqlClassifier.classify(sql);
    isReplayable = areParametersTracked;
  }

  /** A statement never changes its connection, so that is looked up once. */
  @Nullable ConnectionInfo getConnectionInfo(
      DatabaseResolver databaseResolver, Statement statement) {
    if (connectionInfo == null) {
      connectionInfo = databaseResolver.resolveConnectionInfo(statement);
    }
    return connectionInfo;
  }
}
