package dev.weir.deployed;

import static dev.weir.harness.Awaits.waitUntil;
import static java.util.concurrent.TimeUnit.MINUTES;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.contentOf;
import static org.awaitility.Awaitility.await;

import dev.weir.harness.Jdk;
import dev.weir.harness.Jvm;
import dev.weir.harness.Libraries;
import dev.weir.harness.ServerProcess;
import dev.weir.harness.TestHttpClient;
import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/**
 * The contract for the store on any server that is installed and run as docs/installing.md
 * describes.
 */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
abstract class DeployedContract {
  /** These JVMs are short-lived, so the optimizing compiler would only waste CPU. */
  static final String C1_ONLY_OPTION = "-XX:TieredStopAtLevel=1";

  private static final String TWO_CALL_LIMIT_RULES =
      """
      twice-in { inbound = "/app/do/echo", when.query.with = twice, limit = 2/day }
      twice-out { outbound = "127.0.0.1/twice/*", limit { rate = 2/day, per = path } }
      twice-sql { jdbc = "jdbc:h2:*", sql = "select 'twice'", limit = 2/day }
      twice-method { method = ${pricing}.counted, limit = 2/day }
      """;

  final Jdk jdk;
  Path directory;
  StoreClient storeClient;
  Process server;

  DeployedContract(Jdk jdk) {
    this.jdk = jdk;
  }

  /**
   * Installs the server and the store, and starts them with {@code agentOption} on the loopback
   * {@code port}.
   */
  abstract Process installAndStart(String agentOption, int port) throws Exception;

  /** Requests a graceful shutdown, as an operator would. */
  void stopServer() throws Exception {
    Stream.concat(server.descendants(), Stream.of(server.toHandle()))
        .findFirst()
        .ifPresent(ProcessHandle::destroy);
  }

  /** Returns a regex for what the server logs after a graceful shutdown. */
  abstract String getShutdownLogPattern();

  @BeforeAll
  @Timeout(value = 10, unit = MINUTES)
  void startServer(@TempDir Path directory) throws Exception {
    this.directory = directory;
    int port = ServerProcess.findFreePort();
    storeClient = new StoreClient(port, StoreClient.CLIENTS);
    saveRules(TWO_CALL_LIMIT_RULES);
    server = installAndStart(Jvm.createAgentOption(directory.resolve("rules.conf")), port);
    Runtime.getRuntime().addShutdownHook(new Thread(this::killServer));
    await()
        .atMost(5, MINUTES)
        .dontCatchUncaughtExceptions()
        .failFast(() -> assertThat(server.isAlive()).as(this::readLog).isTrue())
        .ignoreExceptionsInstanceOf(IOException.class)
        .untilAsserted(() ->
            assertThat(storeClient.performAction("echo", "up")).as(this::readLog).isEqualTo("up"));
  }

  @AfterAll
  void releaseResources() throws IOException {
    if (server != null) {
      killServer();
    }
    storeClient.close();
  }

  private void killServer() {
    server.descendants().forEach(ProcessHandle::destroyForcibly);
    server.destroyForcibly().onExit().join();
  }

  @Test
  void countsInboundRequestOnce() throws Exception {
    assertThat(storeClient.httpClient.getStatuses(3, "/app/do/echo?with=twice"))
        .containsExactly(200, 200, 429);
  }

  @Test
  void countsOutboundCallOnce() throws Exception {
    for (String client : StoreClient.CLIENTS) {
      assertAdmitsTwiceThenRejects(
          client, storeClient.upstream.getUrl("/twice/" + client), "answer");
    }
  }

  @Test
  void countsPooledStatementOnce() throws Exception {
    assertAdmitsTwiceThenRejects("sql", "select 'twice'", "twice");
  }

  @Test
  void countsMethodCallOnce() throws Exception {
    assertAdmitsTwiceThenRejects("method", "counted", "price");
  }

  @Test
  void outboundCallsRetryTimeOutAndFallBack() throws Exception {
    storeClient.assertOutboundCallsAreHandled();
  }

  @Test
  void statementsTimeOut() throws Exception {
    storeClient.assertStatementsTimeOut();
  }

  @Test
  void methodsRetryTimeOutAndFallBack() throws Exception {
    storeClient.assertMethodsAreHandled();
  }

  @Test
  void newRuleAppliesToAlreadyLoadedClass() throws Exception {
    saveRules(
        TWO_CALL_LIMIT_RULES
            + "late { method = com.example.fixture.store.Store.query, limit = 0/s }");
    waitUntil(() ->
        assertThat(storeClient.performAction("sql", "select 1")).contains("rule 'late' rejected"));

    saveRules(TWO_CALL_LIMIT_RULES);
    waitUntil(() -> assertThat(storeClient.performAction("sql", "select 1")).isEqualTo("1"));
  }

  @Test
  @Order(Order.DEFAULT + 2)
  void reportsNoInternalErrors() throws Exception {
    var adminUrlMatcher = Pattern.compile("admin page at (\\S+)/").matcher(readLog());
    assertThat(adminUrlMatcher.find()).as(this::readLog).isTrue();

    assertThat(new TestHttpClient(adminUrlMatcher.group(1)).get("/metrics").body())
        .containsPattern("(?m)^weir_internal_errors_total 0(\\.0)?$");
  }

  @Test
  @Order(Order.DEFAULT + 3)
  void shutsDownGracefullyWithoutWeirErrors() throws Exception {
    stopServer();

    waitUntil(() -> assertThat(server.isAlive()).as(this::readLog).isFalse());
    assertThat(readLog())
        .containsPattern(getShutdownLogPattern())
        .doesNotContain("[ERROR] weir", "cannot weave", "Illegal access", "[dev.weir", "[weir-");
  }

  private void assertAdmitsTwiceThenRejects(String action, String argument, String expectedBody)
      throws Exception {
    assertThat(
            List.of(
                storeClient.performAction(action, argument),
                storeClient.performAction(action, argument)))
        .containsOnly(expectedBody);
    assertThat(storeClient.performAction(action, argument))
        .containsPattern("rule 'twice-\\w+' rejected");
  }

  void saveRules(String additionalRules) throws IOException {
    Path temporaryFile =
        Files.writeString(
            directory.resolve("next.tmp"), StoreClient.RULES.formatted(additionalRules));
    Files.move(temporaryFile, directory.resolve("rules.conf"), StandardCopyOption.ATOMIC_MOVE);
  }

  /** Unpacks a distribution, and returns its home directory. */
  Path unpackDistribution(String coordinates) throws IOException {
    Path unpacked = Files.createDirectory(directory.resolve("distribution"));
    Libraries.extractArchive(coordinates, unpacked);
    return unpacked.toFile().listFiles()[0].toPath();
  }

  /** Starts a process with this suite's JDK. Its output is appended to the log. */
  Process launchProcess(Object... command) throws IOException {
    var builder =
        new ProcessBuilder(Stream.of(command).map(String::valueOf).toList())
            .directory(directory.toFile())
            .redirectErrorStream(true)
            .redirectOutput(Redirect.appendTo(directory.resolve("log").toFile()));
    builder.environment().keySet().retainAll(List.of("PATH"));
    builder.environment().put("JAVA_HOME", jdk.getHome().toString());
    return builder.start();
  }

  void runProcess(Object... command) throws IOException, InterruptedException {
    assertThat(launchProcess(command).waitFor()).as(this::readLog).isZero();
  }

  Path getJavaExecutable() throws IOException {
    return jdk.getHome().resolve("bin/java");
  }

  String readLog() {
    return contentOf(directory.resolve("log").toFile());
  }
}
