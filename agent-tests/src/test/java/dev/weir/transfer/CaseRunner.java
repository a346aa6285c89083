package dev.weir.transfer;

import static java.util.stream.Collectors.joining;

import com.example.fixture.transfer.Outcome;
import com.example.fixture.transfer.TraceEvent;
import com.example.fixture.transfer.Transfer;
import com.example.fixture.transfer.TransferApp;
import com.example.fixture.transfer.TransferControl;
import com.example.fixture.transfer.Wiring;
import dev.weir.harness.ForkedApp;
import dev.weir.harness.Jdk;
import dev.weir.harness.Jvm;
import dev.weir.harness.Libraries;
import dev.weir.jdbc.JdbcLibraries;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/** Runs batches of cases in one {@link TransferApp}, forked under the agent. */
final class CaseRunner implements AutoCloseable {
  private static final int CONCURRENT_CASES = 6;

  /** Ends a run that hangs. It exceeds the database's lock timeout for each transfer of a case. */
  private static final Duration TRANSFER_TIMEOUT = Duration.ofMinutes(3);

  private static final Libraries LIBRARIES =
      Libraries.of(
          "org.springframework:spring-context",
          "org.springframework:spring-orm",
          "org.hibernate.orm:hibernate-core",
          "com.zaxxer:HikariCP:7.1.0",
          "com.squareup.okhttp3:okhttp-jvm:5.5.1",
          "org.apache.httpcomponents.client5:httpclient5");

  private final ExecutorService caseExecutor = Executors.newFixedThreadPool(CONCURRENT_CASES);
  private final ExecutorService transferExecutor = Executors.newCachedThreadPool();
  private final HttpClient httpClient =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
  private final Path rulesFile;
  private final int backupPort;
  private final ForkedApp<TransferControl> app;

  CaseRunner(Path directory, TestDatabase database, PaymentStub paymentStub) throws Exception {
    rulesFile = Files.writeString(directory.resolve("rules.conf"), "rules {}");
    backupPort = paymentStub.getBackupPort();
    var options = new ArrayList<>(database.getApplicationOptions());
    options.addAll(
        List.of(
            "-XX:+UseSerialGC",
            "-Dpayments.port=" + paymentStub.getPort(),
            ForkedApp.SHORT_DEBOUNCE_OPTION,
            Jvm.createAgentOption(rulesFile)));
    List<String> arguments =
        ForkedApp.buildArguments(
            options, TransferApp.class, Libraries.COMMON, JdbcLibraries.DRIVERS, LIBRARIES);
    app =
        new ForkedApp<>(
            Jvm.start(Jdk.JDK_25, directory, Map.of(), arguments), TransferControl.class);
  }

  /** Loads the rules of all the cases in one reload, and runs several cases at a time. */
  Map<TestCase, List<TransferResult>> runBatch(List<TestCase> batch) throws Exception {
    app.remote.createAccounts(
        batch.stream().flatMap(testCase -> testCase.transfers().stream()).toList());
    app.reloadRules(rulesFile, formatRules(batch));
    var futures = new LinkedHashMap<TestCase, Future<List<TransferResult>>>();
    batch.forEach(testCase -> futures.put(testCase, caseExecutor.submit(() -> runCase(testCase))));
    var results = new LinkedHashMap<TestCase, List<TransferResult>>();
    for (TestCase testCase : batch) {
      try {
        results.put(testCase, futures.get(testCase).get());
      } catch (ExecutionException e) {
        throw new AssertionError("No response in " + testCase, e);
      }
    }
    return results;
  }

  /**
   * Returns a description of each failure in the idle application's database and connection pool.
   */
  List<String> findResourceFailures() throws IOException {
    var failures = new ArrayList<String>();
    int activeConnectionCount = app.remote.getActiveConnectionCount();
    if (activeConnectionCount > 0) {
      failures.add(activeConnectionCount + " connections were not returned to the pool");
    }
    try {
      app.remote.writeHeartbeat();
    } catch (SQLException e) {
      failures.add("A connection that no case uses failed: " + e.getMessage());
    }
    return failures;
  }

  private String formatRules(List<TestCase> batch) {
    return batch.stream()
        .flatMap(testCase -> testCase.rules().stream())
        .map(Rule::toString)
        .collect(joining("\n", "rules {\n", "\n}"))
        .replace(Rule.BACKUP_PORT, Integer.toString(backupPort));
  }

  private List<TransferResult> runCase(TestCase testCase)
      throws IOException, InterruptedException, ExecutionException, TimeoutException {
    var outcomes = new ArrayList<Future<Outcome>>();
    for (Transfer transfer : testCase.transfers()) {
      app.remote.registerTransfer(transfer);
      outcomes.add(transferExecutor.submit(() -> runTransfer(transfer)));
      if (!testCase.isConcurrent()) {
        awaitOutcome(outcomes.getLast());
      }
    }
    var results = new ArrayList<TransferResult>();
    for (Transfer transfer : testCase.transfers()) {
      Outcome outcome = awaitOutcome(outcomes.get(transfer.index()));
      List<TraceEvent> trace = app.remote.removeTrace(transfer.getId());
      results.add(new TransferResult(testCase, transfer, outcome, trace));
    }
    return results;
  }

  private static Outcome awaitOutcome(Future<Outcome> outcome)
      throws InterruptedException, ExecutionException, TimeoutException {
    return outcome.get(TRANSFER_TIMEOUT.toSeconds(), TimeUnit.SECONDS);
  }

  private Outcome runTransfer(Transfer transfer) throws IOException, InterruptedException {
    if (transfer.wiring().entryPoint() == Wiring.EntryPoint.BATCH_JOB) {
      return app.remote.runJob(transfer.getId());
    }
    int port = app.remote.getPort(transfer.wiring().threadKind());
    URI uri = URI.create("http://127.0.0.1:%d/transfers/%s".formatted(port, transfer.getId()));
    HttpRequest request =
        HttpRequest.newBuilder(uri).POST(HttpRequest.BodyPublishers.noBody()).build();
    HttpResponse<String> response = httpClient.send(request, HttpResponse.BodyHandlers.ofString());
    return response.statusCode() == 200 ? Outcome.valueOf(response.body()) : Outcome.FAILED;
  }

  /**
   * Kills the application, so H2 keeps only what each commit wrote to its file.
   *
   * @return a description of any unexpected output, such as an internal error of the agent
   */
  Optional<String> killApplication() throws InterruptedException {
    ProcessHandle.of(app.jvm.getPid()).ifPresent(ProcessHandle::destroyForcibly);
    app.jvm.awaitExitStatus();
    // A finished case's breaker gets no probe that could close it.
    app.jvm.err.ignoreEntries("breaker has stayed open");
    try {
      app.jvm.assertNoUnexpectedOutput();
      return Optional.empty();
    } catch (AssertionError e) {
      return Optional.of(e.getMessage());
    }
  }

  @Override
  public void close() {
    caseExecutor.shutdownNow();
    transferExecutor.shutdownNow();
    httpClient.shutdownNow();
    app.close();
  }
}
