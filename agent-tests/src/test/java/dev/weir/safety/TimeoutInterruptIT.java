package dev.weir.safety;

import static dev.weir.jdbc.Backend.H2;
import static dev.weir.jdbc.Backend.POSTGRESQL;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Named.named;

import com.example.fixture.safety.EmbeddedDatabase;
import com.example.fixture.safety.Ledger;
import com.example.fixture.safety.Service;
import com.example.fixture.safety.Task;
import com.example.fixture.safety.ThreadKind;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.Serializable;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.SQLTransientConnectionException;
import java.sql.Savepoint;
import java.sql.Statement;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Future;
import java.util.concurrent.TimeoutException;
import java.util.stream.Stream;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A method's {@code timeout} does not close a resource that an interrupt would close. */
class TimeoutInterruptIT extends SafetySuite {
  private static final String ASYNC_METHODS =
      """
      method = [
        "com.example.fixture.safety.Service.callAsync", "com.example.fixture.safety.Service.submit"
      ]
      """;

  /** Several times {@link #SHORT_TIMEOUT}. */
  private static final Duration IO_DURATION = Duration.ofMillis(400);

  private static void repeatPastTimeout(Task ioTask) throws Exception {
    long startNanos = System.nanoTime();
    do {
      ioTask.run();
    } while (System.nanoTime() - startNanos < IO_DURATION.toNanos());
  }

  /** Waits for the timeout, and sets the interrupt flag again as the usual idiom does. */
  private static void sleepAndRestoreInterrupt() {
    try {
      Thread.sleep(FOREVER);
    } catch (InterruptedException _) {
      Thread.currentThread().interrupt();
    }
  }

  private static void scanDatabaseFile() {
    Ledger.execute(EmbeddedDatabase.FILE_SCAN);
  }

  private static void assertTimesOut(ThreadKind threadKind, Task body) {
    assertThatThrownBy(() -> threadKind.call(() -> Service.call(body)))
        .hasStackTraceContaining("stopped the call at its timeout");
  }

  private void prepareDatabase(String rule) throws Exception {
    useDatabase(H2);
    run(() -> Ledger.insert("before"));
    loadRules(rule);
  }

  private void assertDatabaseIntact() throws Exception {
    run(() -> {
      scanDatabaseFile();
      Ledger.insert("after");
    });
    assertEntries("before", "after");
  }

  @ParameterizedTest
  @EnumSource
  void embeddedDatabaseSurvivesTimeoutDuringRead(ThreadKind threadKind) throws Exception {
    prepareDatabase(METHOD + SHORT_TIMEOUT);
    Task body =
        () -> {
          repeatPastTimeout(TimeoutInterruptIT::scanDatabaseFile);
          Thread.sleep(FOREVER);
        };

    run(() -> assertTimesOut(threadKind, body));

    assertDatabaseIntact();
  }

  @ParameterizedTest
  @EnumSource
  void embeddedDatabaseSurvivesRestoredInterrupt(ThreadKind threadKind) throws Exception {
    prepareDatabase(METHOD + SHORT_TIMEOUT);

    run(() -> {
      try (Connection connection = Ledger.openConnection()) {
        assertTimesOut(
            threadKind,
            () -> {
              sleepAndRestoreInterrupt();
              Ledger.execute(connection, EmbeddedDatabase.FILE_SCAN);
            });
      }
    });

    assertDatabaseIntact();
  }

  @Test
  void embeddedDatabaseSurvivesCommitWithRestoredInterrupt() throws Exception {
    prepareDatabase(METHOD + SHORT_TIMEOUT);

    run(() -> {
      try (Connection connection = Ledger.openTransaction()) {
        Ledger.execute(connection, "update ledger_account set balance = 1");
        Service.call(() -> {
          sleepAndRestoreInterrupt();
          connection.commit();
        });
      }
    });

    assertDatabaseIntact();
    assertThat(ledger.getBalance()).isOne();
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void embeddedDatabaseSurvivesTimeoutOfFuture(boolean completable) throws Exception {
    prepareDatabase(ASYNC_METHODS + SHORT_TIMEOUT);

    run(() -> {
      var timedOut = new CompletableFuture<Void>();
      var finished = new CountDownLatch(1);
      Task worker =
          () -> {
            try {
              while (!timedOut.isDone()) {
                scanDatabaseFile();
              }
              repeatPastTimeout(TimeoutInterruptIT::scanDatabaseFile);
            } finally {
              finished.countDown();
            }
          };
      Future<String> result =
          completable
              ? Service.callAsync(() -> Service.startWorker(worker))
              : Service.submit(() -> ThreadKind.PLATFORM.start(() -> Service.callHelper(worker)));
      assertThatThrownBy(result::get).hasCauseInstanceOf(TimeoutException.class);
      timedOut.complete(null);
      finished.await();
    });

    assertDatabaseIntact();
  }

  private static FileChannel openChannel() throws IOException {
    Path file = Files.write(Path.of("journal"), new byte[1 << 16]);
    return FileChannel.open(file, StandardOpenOption.READ, StandardOpenOption.WRITE);
  }

  private static void assertReadable(FileChannel channel) throws IOException {
    assertThat(channel.read(ByteBuffer.allocate(1 << 16), 0)).isPositive();
  }

  @ParameterizedTest
  @EnumSource
  void sharedChannelSurvivesTimeoutDuringRead(ThreadKind threadKind) throws Exception {
    loadRules(METHOD + SHORT_TIMEOUT);

    run(() -> {
      try (FileChannel channel = openChannel()) {
        assertTimesOut(
            threadKind,
            () -> {
              repeatPastTimeout(() -> assertReadable(channel));
              Thread.sleep(FOREVER);
            });
        assertReadable(channel);
      }
    });
  }

  @ParameterizedTest
  @EnumSource
  void sharedChannelSurvivesRestoredInterrupt(ThreadKind threadKind) throws Exception {
    loadRules(METHOD + SHORT_TIMEOUT);

    run(() -> {
      try (FileChannel channel = openChannel()) {
        Task body =
            () -> {
              sleepAndRestoreInterrupt();
              assertThat(channel.write(ByteBuffer.allocate(1), channel.size())).isOne();
              channel.force(false);
              channel.lock().release();
              assertThat(channel.transferTo(0, 1, Channels.newChannel(new ByteArrayOutputStream())))
                  .isOne();
            };
        threadKind.call(() -> {
          Service.call(body);
          assertReadable(channel);
          return null;
        });
      }
    });
  }

  @Test
  void connectionSurvivesTimeoutWhileVirtualThreadFetchesRows() throws Exception {
    useDatabase(POSTGRESQL);
    loadRules(METHOD + SHORT_TIMEOUT);
    String query =
        "select pg_sleep((n - 1) * %d / 1000.0) from generate_series(1, 2) n"
            .formatted(IO_DURATION.toMillis());

    run(() -> {
      try (Connection connection = Ledger.openTransaction();
          Statement statement = connection.createStatement()) {
        Ledger.insert(connection, "order");
        Savepoint savepoint = connection.setSavepoint();
        statement.setFetchSize(1);
        ResultSet rows = statement.executeQuery(query);
        assertThat(rows.next()).isTrue();
        assertTimesOut(
            ThreadKind.VIRTUAL,
            () -> {
              rows.next();
              Thread.sleep(FOREVER);
            });
        connection.rollback(savepoint);
        connection.commit();
      }
    });

    assertEntries("order");
  }

  @Test
  void preservesInterruptSetByApplication() throws Exception {
    useDatabase(POSTGRESQL);
    loadRules(METHOD + "timeout = 1h");

    boolean interrupted =
        call(() -> {
          try (Connection connection = Ledger.openConnection()) {
            Service.call(() -> {
              Thread.currentThread().interrupt();
              Ledger.insert(connection, "order");
            });
            return Thread.interrupted();
          }
        });

    assertThat(interrupted).isTrue();
    assertEntries("order");
  }

  interface ConnectionCall extends Serializable {
    void run(Connection connection) throws SQLException;
  }

  static Stream<Named<ConnectionCall>> listServerRoundTrips() {
    return Stream.of(
        named("isValid", connection -> connection.isValid(0)),
        named("getTransactionIsolation", Connection::getTransactionIsolation),
        named("savepoint", connection -> connection.rollback(connection.setSavepoint())),
        named(
            "metadata",
            connection -> connection.getMetaData().getTables(null, null, "x", null).close()),
        named("commit", Connection::commit));
  }

  /** On a virtual thread, socket I/O with the interrupt flag set closes the socket. */
  @ParameterizedTest
  @MethodSource("listServerRoundTrips")
  void connectionSurvivesRestoredInterruptOnVirtualThread(ConnectionCall call) throws Exception {
    useDatabase(POSTGRESQL);
    loadRules(METHOD + SHORT_TIMEOUT);

    run(() -> {
      try (Connection connection = Ledger.openTransaction()) {
        Ledger.insert(connection, "order");
        Task body =
            () -> {
              sleepAndRestoreInterrupt();
              try {
                call.run(connection);
              } catch (SQLTransientConnectionException _) {
                // The timeout rejects a statement that the driver runs for the call.
              }
            };
        ThreadKind.VIRTUAL.call(() -> Service.call(body));
        connection.commit();
      }
    });

    assertEntries("order");
  }
}
