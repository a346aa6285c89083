package dev.weir.jdbc;

import com.example.fixture.jdbc.H2Server;

/** A database and its driver. Every backend's schema defines the same functions and views. */
public enum Backend {
  POSTGRESQL("postgresql", "jdbc:postgresql://127.0.0.1:%d/postgres?sslmode=disable", "57014"),
  MARIADB("mariadb", "jdbc:mariadb://127.0.0.1:%d/orders", "70100"),
  MARIADB_BY_MYSQL_DRIVER("mariadb", "jdbc:mysql://127.0.0.1:%d/orders?sslMode=DISABLED", "70100"),
  H2("h2", "jdbc:h2:tcp://127.0.0.1:%d/" + H2Server.NAME, "57014"),
  H2_SERVER("h2", "jdbc:h2:tcp://127.0.0.1:%d/" + H2Server.NAME, "57014");

  final String product;

  private final String cancelledSqlState;
  private final String urlTemplate;

  Backend(String product, String urlTemplate, String cancelledSqlState) {
    this.product = product;
    this.urlTemplate = urlTemplate;
    this.cancelledSqlState = cancelledSqlState;
  }

  public String getUrl(int port) {
    return urlTemplate.formatted(port);
  }

  /** H2 is embedded in the app, which reaches it without a socket. */
  public String getAppUrl(int port) {
    return this == H2 ? "jdbc:h2:" + H2Server.NAME : getUrl(port);
  }

  /** MySQL's driver reports no SQLState if it detects its own cancel before the server responds. */
  boolean isCancelledSqlState(String sqlState) {
    return sqlState == null ? this == MARIADB_BY_MYSQL_DRIVER : sqlState.equals(cancelledSqlState);
  }

  boolean hasNetworkTimeout() {
    return !product.equals("h2");
  }

  /** Returns a query that takes at least {@code durationMillis}, unless it is cancelled. */
  public String createSlowQuery(int durationMillis) {
    double seconds = durationMillis / 1000.0;
    return switch (product) {
      case "postgresql" -> "select count(*) from pg_sleep(" + seconds + ")";
      case "mariadb" -> "select count(*) from seq_1_to_2 where sleep(" + seconds / 2 + ") = 0";
      // H2 checks for a cancel between rows.
      default ->
          "select count(*) from system_range(1, "
              + durationMillis * 10
              + ") where sleep(100000 + 0 * x) is null";
    };
  }
}
