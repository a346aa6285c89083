package dev.weir.adapter.jdbc;

import dev.weir.adapter.spi.ReflectionUtils;
import dev.weir.adapter.spi.WeakIdentityMap;
import dev.weir.rule.match.JdbcPattern;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Resolves the database of a statement or data source. Call with statements suppressed. */
final class DatabaseResolver {
  /** {@code DataSource} has no getter for its URL, but most have one of these. */
  private static final ClassValue<Optional<Method>> URL_GETTER =
      new ClassValue<Optional<Method>>() {
        @Override
        protected Optional<Method> computeValue(Class<?> type) {
          for (String name : new String[] {"getJdbcUrl", "getUrl", "getURL"}) {
            Method getter = ReflectionUtils.findMethod(type, name);
            if (getter != null && getter.getReturnType() == String.class) {
              return Optional.of(getter);
            }
          }
          return Optional.empty();
        }
      };

  private static final int MAX_CACHED_DATABASES = 1000;

  private final WeakIdentityMap<String> databaseNamesByDataSource = new WeakIdentityMap<>();
  private final WeakIdentityMap<ConnectionInfo> connectionInfos = new WeakIdentityMap<>();

  private final Map<String, DatabaseInfo> databasesByName = new ConcurrentHashMap<>();

  /**
   * False once {@code unwrap} has failed, because an exception per statement would be expensive.
   */
  private volatile boolean isUnwrapSupported = true;

  /**
   * Returns null if {@code statement} or its connection is closed, which the driver then reports to
   * the application.
   */
  @Nullable ConnectionInfo resolveConnectionInfo(Statement statement) {
    try {
      Connection connection = statement.getConnection();
      if (connection == null) {
        return null;
      }
      Object key = unwrapConnection(connection);
      ConnectionInfo connectionInfo = connectionInfos.get(key);
      return connectionInfo != null
          ? connectionInfo
          : registerConnection(key, queryDatabaseName(connection));
    } catch (SQLException e) {
      return null;
    }
  }

  /** Returns the info registered for {@code connection} itself, without unwrapping it, or null. */
  @Nullable ConnectionInfo findConnectionInfo(Object connection) {
    return connectionInfos.get(connection);
  }

  /** Returns the info for the {@code connection} that a driver-level statement reports. */
  ConnectionInfo getDriverConnectionInfo(
      Connection connection, DatabaseInfo database, DriverDialect dialect) {
    ConnectionInfo connectionInfo = connectionInfos.get(connection);
    if (connectionInfo == null) {
      connectionInfo = new ConnectionInfo(database);
      connectionInfos.put(connection, connectionInfo);
    }
    if (connectionInfo.driverDialect != dialect) {
      connectionInfo.driverDialect = dialect;
    }
    return connectionInfo;
  }

  /**
   * Most pools return a new wrapper for each borrow, around a physical connection that has been
   * seen before.
   */
  private Object unwrapConnection(Connection connection) throws SQLException {
    try {
      Object unwrapped = isUnwrapSupported ? connection.unwrap(Connection.class) : null;
      return unwrapped == null ? connection : unwrapped;
    } catch (SQLException | RuntimeException | AbstractMethodError e) {
      isUnwrapSupported = connection.isClosed();
      return connection;
    }
  }

  private ConnectionInfo registerConnection(Object key, String name) {
    DatabaseInfo database = databasesByName.get(name);
    if (database == null) {
      if (databasesByName.size() >= MAX_CACHED_DATABASES) {
        databasesByName.clear();
      }
      database = new DatabaseInfo(name);
      databasesByName.put(name, database);
    }
    ConnectionInfo connectionInfo = new ConnectionInfo(database);
    connectionInfos.put(key, connectionInfo);
    return connectionInfo;
  }

  @Nullable String findDatabaseName(Object dataSource) {
    Method getter = URL_GETTER.get(dataSource.getClass()).orElse(null);
    try {
      String url = getter == null ? null : (String) getter.invoke(dataSource);
      return url == null
          ? databaseNamesByDataSource.get(dataSource)
          : JdbcPattern.toDatabaseLabel(url);
    } catch (ReflectiveOperationException e) {
      return databaseNamesByDataSource.get(dataSource);
    }
  }

  /**
   * Records the database of a {@code dataSource} that exposes no URL, using a {@code connection}
   * that it returned.
   */
  void recordDatabaseName(Object dataSource, Object connection) {
    // A proxy may acquire the real connection lazily, and reading metadata would force that.
    if (Proxy.isProxyClass(connection.getClass())) {
      return;
    }
    try {
      databaseNamesByDataSource.put(dataSource, queryDatabaseName((Connection) connection));
    } catch (SQLException e) {
      // Try again with the next connection.
    }
  }

  private static String queryDatabaseName(Connection connection) throws SQLException {
    DatabaseMetaData metadata = connection.getMetaData();
    String url = metadata == null ? null : metadata.getURL();
    return url == null ? "jdbc:" : JdbcPattern.toDatabaseLabel(url);
  }
}
