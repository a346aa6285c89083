package dev.weir.jdbc;

import static com.example.fixture.jdbc.H2Server.ADMIN;
import static com.example.fixture.jdbc.H2Server.PASSWORD;
import static dev.weir.harness.Awaits.waitUntil;
import static org.assertj.core.api.Assertions.assertThatCode;

import com.example.fixture.jdbc.H2Server;
import dev.weir.harness.ServerProcess;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.DriverManager;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Objects;

/**
 * Provides the ports of the database servers. Each server starts on first use and is shared by all
 * suites.
 */
public final class DatabaseServers {
  private static int postgresqlPort;
  private static int mariadbPort;
  private static int h2Port;

  private DatabaseServers() {}

  public static synchronized int getPostgresqlPort() throws Exception {
    if (postgresqlPort == 0) {
      File installDirectory = new File("/usr/lib/postgresql");
      Path binDirectory =
          Arrays.stream(Objects.requireNonNullElse(installDirectory.listFiles(), new File[0]))
              // A version with only its client installed has a directory too.
              .filter(version -> new File(version, "bin/postgres").exists())
              .max(Comparator.naturalOrder())
              .orElse(installDirectory)
              .toPath()
              .resolve("bin");
      ServerProcess.requireProgram(binDirectory.resolve("postgres"), "postgresql");
      ServerProcess process = new ServerProcess();
      Files.writeString(process.directory.resolve("password"), PASSWORD);
      process.runCommand(
          binDirectory + "/initdb",
          "--pgdata=data",
          "--username=" + ADMIN,
          "--pwfile=password",
          "--auth=md5",
          "--no-locale",
          "--no-sync");
      process.start(
          "QUIT",
          binDirectory + "/postgres",
          "-Ddata",
          "--port=" + process.port,
          "--listen_addresses=127.0.0.1",
          "--unix_socket_directories=",
          "--log_min_messages=fatal",
          "--max_prepared_transactions=4",
          "--fsync=off");
      postgresqlPort = awaitReadyAndCreateSchema(process, Backend.POSTGRESQL);
    }
    return postgresqlPort;
  }

  public static synchronized int getMariadbPort() throws Exception {
    if (mariadbPort == 0) {
      Path serverExecutable = Path.of("/usr/sbin/mariadbd");
      ServerProcess.requireProgram(serverExecutable, "mariadb-server");
      Path installer = Path.of("/usr/bin/mariadb-install-db");
      ServerProcess.requireProgram(installer, "mariadb-server");
      ServerProcess process = new ServerProcess();
      Path optionsFile =
          Files.writeString(
              process.directory.resolve("options"),
              """
              [mysqld]
              datadir = %1$s/data
              socket = %1$s/socket
              tmpdir = %1$s
              port = %2$d
              bind-address = 127.0.0.1
              skip-name-resolve
              innodb-log-file-size = 8M
              innodb-flush-log-at-trx-commit = 0
              debug-no-sync
              """
                  .formatted(process.directory, process.port));
      Path setupScript =
          Files.writeString(
              process.directory.resolve("setup.sql"),
              """
              create database orders;
              grant all on *.* to %s identified by '%s' with grant option;
              """
                  .formatted(ADMIN, PASSWORD));
      process.runCommand(installer.toString(), "--defaults-file=" + optionsFile, "--skip-test-db");
      process.start(
          "KILL",
          serverExecutable.toString(),
          "--defaults-file=" + optionsFile,
          "--init-file=" + setupScript);
      mariadbPort = awaitReadyAndCreateSchema(process, Backend.MARIADB);
    }
    return mariadbPort;
  }

  public static synchronized int getH2Port() throws Exception {
    if (h2Port == 0) {
      h2Port = DatabaseInspector.createSchema(Backend.H2_SERVER, H2Server.start().getPort());
    }
    return h2Port;
  }

  private static int awaitReadyAndCreateSchema(ServerProcess process, Backend backend)
      throws Exception {
    String url = backend.getUrl(process.port);
    waitUntil(() ->
        assertThatCode(() -> DriverManager.getConnection(url, ADMIN, PASSWORD).close())
            .as(process::readLog)
            .doesNotThrowAnyException());
    return DatabaseInspector.createSchema(backend, process.port);
  }
}
