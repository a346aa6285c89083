package dev.weir.transfer;

import static com.example.fixture.jdbc.H2Server.ADMIN;
import static com.example.fixture.jdbc.H2Server.PASSWORD;

import com.example.fixture.transfer.Database;
import com.example.fixture.transfer.H2Functions;
import com.example.fixture.transfer.TransferApp;
import dev.weir.jdbc.DatabaseServers;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** A database with the application's schema, and the test's own access to it without the agent. */
final class TestDatabase implements AutoCloseable {
  private static final List<String> TABLES =
      List.of(
          "create table account (id varchar(40) primary key, balance bigint not null)",
          "create table ledger_entry (id varchar(36) primary key, step_id varchar(40), note varchar(40))",
          "create table heartbeat (beat int)");

  /** A sequence's {@code currval} belongs to the session and survives a rollback. */
  private static final List<String> POSTGRESQL_ROUTINES =
      List.of(
          "create sequence last_conflict minvalue -2147483648",
          """
          create function conflict_once(step_id text) returns text language plpgsql as $$
          begin
            begin
              if currval('last_conflict') = hashtext(step_id) then return step_id; end if;
            exception when object_not_in_prerequisite_state then null;
            end;
            perform setval('last_conflict', hashtext(step_id));
            raise 'scripted conflict' using errcode = '40001';
          end $$
          """,
          """
          create function delay_commit() returns trigger language plpgsql as $$
          begin
            perform pg_sleep(substring(new.note from '[0-9]+')::int / 1000.0);
            return null;
          end $$
          """,
          """
          create constraint trigger delay_commit after insert on ledger_entry
          initially deferred for each row when (new.note <> '') execute function delay_commit()
          """);

  private static final List<String> MARIADB_ROUTINES =
      List.of(
          """
          create function conflict_once(step_id varchar(40)) returns varchar(40)
          begin
            if binary @last_conflict = binary step_id then return step_id; end if;
            set @last_conflict = step_id;
            signal sqlstate '40001' set message_text = 'scripted conflict';
          end
          """);

  private static final List<String> H2_ROUTINES =
      List.of(
          "create alias conflict_once for '%s.conflictOnce'".formatted(H2Functions.class.getName()),
          "create alias sleep for '%s.parkBefore'".formatted(H2Functions.class.getName()));

  /** Ends a deadlock between a row lock and a permit, which the database cannot detect. */
  private static final int LOCK_TIMEOUT_SECONDS = 30;

  private final Database product;
  private final String url;
  private final String applicationUrl;
  private LoopbackServer proxy;

  /** Skips the test if the server is not installed. H2 keeps its file in {@code directory}. */
  TestDatabase(Database product, Path directory) throws Exception {
    this.product = product;
    switch (product) {
      case POSTGRESQL -> {
        String serverUrl = "jdbc:postgresql://127.0.0.1:" + DatabaseServers.getPostgresqlPort();
        recreateDatabase(serverUrl + "/postgres?sslmode=disable");
        url = serverUrl + "/transfers?sslmode=disable";
        applicationUrl = url + "&options=-c%20lock_timeout=" + LOCK_TIMEOUT_SECONDS + "s";
        createSchema(POSTGRESQL_ROUTINES);
      }
      case MARIADB -> {
        String serverUrl = "jdbc:mariadb://127.0.0.1:" + DatabaseServers.getMariadbPort();
        recreateDatabase(serverUrl + "/");
        url = serverUrl + "/transfers";
        createSchema(MARIADB_ROUTINES);
        proxy = CommitDelayProxy.start(DatabaseServers.getMariadbPort());
        applicationUrl =
            "jdbc:mariadb://127.0.0.1:%d/transfers?sessionVariables=innodb_lock_wait_timeout=%d"
                .formatted(proxy.getPort(), LOCK_TIMEOUT_SECONDS);
      }
      default -> {
        // With no write delay, the committing thread itself writes to the file channel.
        url = "jdbc:h2:file:" + directory.resolve("transfers") + ";WRITE_DELAY=0";
        applicationUrl = url + ";LOCK_TIMEOUT=" + LOCK_TIMEOUT_SECONDS * 1000;
        createSchema(H2_ROUTINES);
      }
    }
  }

  /** Returns the JVM options that point the {@link TransferApp} at this database. */
  List<String> getApplicationOptions() {
    return List.of(
        "-Ddatabase.product=" + product,
        "-Ddatabase.url=" + applicationUrl,
        "-Ddatabase.user=" + ADMIN,
        "-Ddatabase.password=" + PASSWORD);
  }

  /** Returns each account's balance. On H2, the application must have exited. */
  Map<String, Long> readBalances() throws SQLException {
    return readMap("select id, balance from account");
  }

  /** Returns each step's number of rows. On H2, the application must have exited. */
  Map<String, Long> readEntryCounts() throws SQLException {
    return readMap("select step_id, count(*) from ledger_entry group by step_id");
  }

  private Map<String, Long> readMap(String query) throws SQLException {
    var values = new HashMap<String, Long>();
    try (Connection connection = DriverManager.getConnection(url, ADMIN, PASSWORD);
        Statement statement = connection.createStatement();
        ResultSet rows = statement.executeQuery(query)) {
      while (rows.next()) {
        values.put(rows.getString(1), rows.getLong(2));
      }
    }
    return values;
  }

  private static void recreateDatabase(String serverUrl) throws SQLException {
    executeStatements(
        serverUrl, List.of("drop database if exists transfers", "create database transfers"));
  }

  private void createSchema(List<String> routines) throws SQLException {
    executeStatements(url, TABLES);
    executeStatements(url, routines);
  }

  private static void executeStatements(String url, List<String> statements) throws SQLException {
    try (Connection connection = DriverManager.getConnection(url, ADMIN, PASSWORD);
        Statement statement = connection.createStatement()) {
      for (String sql : statements) {
        statement.execute(sql);
      }
    }
  }

  @Override
  public void close() throws IOException {
    if (proxy != null) {
      proxy.close();
    }
  }
}
