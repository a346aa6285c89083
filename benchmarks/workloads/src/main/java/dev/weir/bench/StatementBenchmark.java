package dev.weir.bench;

import static com.google.common.base.Preconditions.checkState;

import com.google.common.base.Strings;
import com.zaxxer.hikari.HikariDataSource;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.SQLTransientConnectionException;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;

/** A prepared select on an embedded H2, through HikariCP. */
@State(Scope.Benchmark)
public class StatementBenchmark {
  /** With the agent, a rule like the measured one rejects the statement on this database. */
  static final String REJECTING_URL = "jdbc:h2:mem:shut";

  static final String ADMITTING_URL = "jdbc:h2:mem:open";

  @Param("0")
  public int sqlLength;

  @Param("false")
  public boolean borrowsConnection;

  /** Whether each statement is prepared from a new string, as by a library that builds its SQL. */
  @Param("false")
  public boolean copiesSql;

  @Param("false")
  public boolean isGuarded;

  private HikariDataSource pool;
  private String sql;
  private PreparedStatement reusedStatement;

  @Setup
  public void setUp() throws SQLException {
    pool = createPool(ADMITTING_URL);
    sql = Strings.padEnd("select 1 /*", sqlLength - "*/".length(), 'x') + "*/";
    reusedStatement = pool.getConnection().prepareStatement(sql);
    select();
  }

  private static HikariDataSource createPool(String url) {
    HikariDataSource pool = new HikariDataSource();
    pool.setJdbcUrl(url);
    pool.setMaximumPoolSize(2);
    return pool;
  }

  @Benchmark
  public boolean select() throws SQLException {
    if (!borrowsConnection) {
      return executeQuery(reusedStatement);
    }
    try (Connection connection = pool.getConnection();
        PreparedStatement statement =
            connection.prepareStatement(copiesSql ? new String(sql) : sql)) {
      return executeQuery(statement);
    }
  }

  private static boolean executeQuery(PreparedStatement statement) throws SQLException {
    try (ResultSet rows = statement.executeQuery()) {
      return rows.next();
    }
  }

  @TearDown
  public void verifyRuleApplies() throws SQLException {
    pool.close();
    try (HikariDataSource rejectingPool = createPool(REJECTING_URL);
        PreparedStatement statement = rejectingPool.getConnection().prepareStatement(sql)) {
      executeQuery(statement);
      checkState(!isGuarded, "the agent is not guarding this JVM");
    } catch (SQLTransientConnectionException e) {
      checkState(isGuarded, e);
    }
  }
}
