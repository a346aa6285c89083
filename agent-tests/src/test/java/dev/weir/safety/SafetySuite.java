package dev.weir.safety;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.example.fixture.safety.Attempts;
import com.example.fixture.safety.EmbeddedDatabase;
import com.example.fixture.safety.InboundServer;
import com.example.fixture.safety.InboundServer.Container;
import com.example.fixture.safety.Ledger;
import com.example.fixture.safety.Outcome;
import com.example.fixture.safety.Payments;
import com.example.fixture.safety.Scenario;
import com.example.fixture.safety.Service;
import com.example.fixture.safety.Task;
import com.example.fixture.safety.ThreadKind;
import com.example.fixture.safety.TransientException;
import dev.weir.harness.ProcessOutput;
import dev.weir.jdbc.Backend;
import dev.weir.jdbc.DatabaseServers;
import java.net.HttpURLConnection;
import java.net.URI;
import java.sql.SQLException;
import java.time.Duration;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.opentest4j.TestAbortedException;

/**
 * The base of the tests of the safety invariants. A test loads rules, sends application code to a
 * forked JVM as a serializable lambda, and then asserts on the committed rows and on the requests
 * that the payment server received. Such a lambda must not capture {@code this}.
 *
 * <p>All subclasses share one forked JVM, which exits with this one. It is replaced after a failed
 * test, which may have left a blocked thread or a closed database in it.
 */
abstract class SafetySuite {
  static final String METHOD = "method = \"com.example.fixture.safety.Service.call\"\n";
  static final String HELPER = "method = \"com.example.fixture.safety.Service.callHelper\"\n";
  static final String JDBC = "jdbc = \"jdbc:*\"\n";
  static final String INBOUND = "inbound = \"/orders\"\n";
  static final String OUTBOUND = "outbound = \"127.0.0.1\"\n";

  static final String RETRY = "retry { attempts = 3, backoff = 1ms }\n";
  static final String IDEMPOTENT_RETRY =
      "retry { attempts = 3, backoff = 1ms, idempotent = true }\n";
  static final String FALLBACK_VALUE = "fallback";
  static final String FALLBACK = "fallback { value = " + FALLBACK_VALUE + " }\n";
  static final String FALLBACK_ON_WRITES =
      "fallback { value = " + FALLBACK_VALUE + ", on-writes = true }\n";
  static final String READ_ONLY = "read-only = true\n";

  /** For a call in which nothing has to finish before the timeout. */
  static final String SHORT_TIMEOUT = "timeout = 100ms\n";

  /** For a call in which a few statements have to finish in time, also on an overloaded machine. */
  static final String TIMEOUT = "timeout = 1s\n";

  static final String DEADLINE = "deadline = 1s\n";

  /** Exceeds {@link #TIMEOUT} and {@link #DEADLINE}. */
  static final Duration OVERRUN = Duration.ofMillis(1200);

  /** Exceeds the timeout of a test. */
  static final Duration FOREVER = Duration.ofMinutes(2);

  private static final String NO_RULES = "rules {}";
  private static final AtomicInteger RULE_COUNT = new AtomicInteger();

  private static ForkedApplication application;
  private static boolean warmedUp;

  PaymentServer payments;
  LedgerInspector ledger;

  @RegisterExtension
  final AfterEachCallback stopApplicationAfterFailure =
      context -> {
        if (context
            .getExecutionException()
            .filter(failure -> !(failure instanceof TestAbortedException))
            .isPresent()) {
          stopApplication();
        }
      };

  @BeforeEach
  void prepareApplication() throws Exception {
    payments = new PaymentServer();
    if (application == null) {
      application = new ForkedApplication(NO_RULES);
    }
    if (!warmedUp) {
      warmUpApplication();
    }
    application.reload(NO_RULES);
    resetApplication();
  }

  /** Loads the classes that a timeout needs, so that no test spends its timeout on that. */
  private static void warmUpApplication() throws Exception {
    loadRules(METHOD + "timeout = 1h, deadline = 1h", INBOUND + "deadline = 1h");
    try (var server = new PaymentServer()) {
      URI origin = server.getOrigin();
      run(() -> Payments.setOrigin(origin));
      for (Payments.Client client : Payments.Client.values()) {
        runInRequest(() -> Service.call(() -> Payments.send(client, "POST", "/charges")));
      }
    }
    warmedUp = true;
  }

  @AfterEach
  void closeResources() throws SQLException {
    try (var _ = payments;
        var _ = ledger) {
      if (application != null) {
        application.assertNoUnexpectedOutput();
      }
    }
  }

  private static void stopApplication() {
    ForkedApplication stopped = application;
    application = null;
    warmedUp = false;
    if (stopped != null) {
      stopped.close();
    }
  }

  private void resetApplication() throws Exception {
    URI origin = payments.getOrigin();
    run(() -> {
      Attempts.reset();
      Payments.setOrigin(origin);
    });
  }

  /** Replaces the JVM with one in which only this rule has ever caused instrumentation. */
  void restartWithRule(String settings) throws Exception {
    stopApplication();
    application =
        new ForkedApplication("rules { " + createRuleName() + " {\n" + settings + "\n} }");
    resetApplication();
  }

  /** Gives the application empty tables. The test is skipped if the server is not installed. */
  void useDatabase(Backend backend) throws Exception {
    if (backend == Backend.H2) {
      ledger = new LedgerInspector(call(EmbeddedDatabase::getRemoteUrl));
      run(() -> Ledger.selectDatabase(EmbeddedDatabase.URL, EmbeddedDatabase.BLOCKING_QUERY));
      return;
    }
    String url =
        backend.getUrl(
            backend == Backend.POSTGRESQL
                ? DatabaseServers.getPostgresqlPort()
                : DatabaseServers.getMariadbPort());
    String blockingQuery = backend.createSlowQuery((int) FOREVER.toMillis());
    ledger = new LedgerInspector(url);
    run(() -> Ledger.selectDatabase(url, blockingQuery));
  }

  /** Returns a name that no earlier rule had, since a guard's state survives a reload by name. */
  static String createRuleName() {
    return "safety-" + RULE_COUNT.incrementAndGet();
  }

  /** Replaces the rules with one new rule for each element of {@code settings}. */
  static void loadRules(String... settings) throws Exception {
    var file = new StringBuilder("rules {\n");
    for (String rule : settings) {
      file.append(createRuleName()).append(" {\n").append(rule).append("\n}\n");
    }
    loadFile(file + "}");
  }

  static void loadFile(String content) throws Exception {
    application.reload(content);
  }

  static ProcessOutput getLog() {
    return application.getLog();
  }

  /** Runs {@code scenario} in the application, outside any request. */
  static <T> T call(Scenario<T> scenario) throws Exception {
    return application.call(scenario);
  }

  static void run(Task task) throws Exception {
    call(task.toScenario());
  }

  static Future<Void> startInBackground(Task task) {
    return ThreadKind.PLATFORM.start(() -> call(task.toScenario()));
  }

  /** Runs {@code task} as the handler of a POST to {@link #INBOUND}, and throws what it throws. */
  static void runInRequest(Task task) throws Exception {
    runInRequest(Container.JDK, task);
  }

  static void runInRequest(Container container, Task task) throws Exception {
    int status = sendRequest(container, "POST", task);
    Outcome<?> outcome = call(InboundServer::getLastOutcome);
    assertThat(outcome).as("outcome of the handler, with status %d", status).isNotNull();
    outcome.getOrThrow();
  }

  /** Sends a request to {@link #INBOUND} and returns its status. */
  static int sendRequest(Container container, String method, Task handler) throws Exception {
    run(() -> InboundServer.setHandler(handler.toScenario()));
    URI uri =
        URI.create("http://127.0.0.1:" + call(() -> InboundServer.getPort(container)) + "/orders");
    var connection = (HttpURLConnection) uri.toURL().openConnection();
    try {
      connection.setRequestMethod(method);
      return connection.getResponseCode();
    } finally {
      connection.disconnect();
    }
  }

  static int getAttemptCount() throws Exception {
    return call(Attempts::getCount);
  }

  /** Asserts that the failure of the first attempt reaches the caller of {@code task}. */
  static void assertFirstFailurePropagates(Task task) throws Exception {
    assertThatThrownBy(() -> run(task)).isInstanceOf(TransientException.class);
    assertThat(getAttemptCount()).as("attempt count").isOne();
  }

  /** Asserts that the first attempt of {@code task} fails and the second succeeds. */
  static void assertRetried(Task task) throws Exception {
    run(task);
    assertThat(getAttemptCount()).as("attempt count").isEqualTo(2);
  }

  /** Asserts that the committed entries are exactly {@code expected}, in any order. */
  void assertEntries(String... expected) throws SQLException {
    assertThat(ledger.getEntries()).as("committed entries").containsExactlyInAnyOrder(expected);
  }
}
