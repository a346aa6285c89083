package dev.weir.host;

import static dev.weir.harness.Awaits.waitUntil;
import static org.assertj.core.api.Assertions.assertThat;

import com.example.fixture.host.ScriptedApp;
import dev.weir.harness.ForkedApp;
import dev.weir.harness.Jdk;
import dev.weir.harness.Jvm;
import dev.weir.harness.Libraries;
import dev.weir.harness.TestHttpClient;
import java.io.File;
import java.io.IOException;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/**
 * Each test starts a {@link ScriptedApp} in a JVM that the test configures, with every Weir feature
 * enabled. Afterwards, the JVM must exit when {@code main} returns, and must have printed nothing
 * unexpected.
 */
@Timeout(value = 240, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
abstract class HostSuite {
  static final Path FIXTURE_CLASSES = Jvm.FIXTURE_CLASSES;
  static final Path TEST_FIXTURE_CLASSES =
      Jvm.PROJECT_ROOT.resolve("agent-tests/target/test-classes");
  static final String MAIN_CLASS = ScriptedApp.class.getName();
  static final String AGENT_OPTION = Jvm.createAgentOption(Path.of("rules.conf"));
  static final String REJECTION_EXCEPTION = "RejectedExecutionException";

  /**
   * The first response comes after every agent has started, which is slow on an overloaded machine.
   */
  private static final Duration COMMAND_TIMEOUT = Duration.ofMinutes(2);

  @TempDir Path directory;

  final Map<String, String> environment = new HashMap<>();
  ExternalServices externalServices;
  Jvm jvm;

  @BeforeEach
  void startExternalServices() throws IOException {
    externalServices = new ExternalServices();
    environment.put("UPSTREAM", externalServices.getOrigin());
    writeRules(externalServices.formatAllFeaturesRules(0));
  }

  @AfterEach
  void assertCleanExit() throws Exception {
    try (ExternalServices _ = externalServices;
        Jvm closingJvm = jvm) {
      if (closingJvm != null) {
        exitAndAssertSuccess();
        ignoreThirdPartyOutput();
      }
    }
  }

  /** Makes {@code main} return, and asserts that the JVM exits with status 0. */
  void exitAndAssertSuccess() throws Exception {
    jvm.closeInput();
    assertThat(jvm.awaitExitStatus()).as(jvm.err::getText).isZero();
  }

  /** Marks the output of programs other than Weir as expected. */
  void ignoreThirdPartyOutput() {}

  static Path getH2Jar() {
    return Libraries.resolveFile("com.h2database:h2");
  }

  static Path getServletApiJar() {
    return Libraries.resolveFile("javax.servlet:javax.servlet-api:4.0.1");
  }

  static String getResourcePath(String name) throws URISyntaxException {
    return Path.of(HostSuite.class.getResource(name).toURI()).toString();
  }

  static String joinPaths(Path... entries) {
    return Stream.of(entries).map(Path::toString).collect(Collectors.joining(File.pathSeparator));
  }

  /** Starts {@link ScriptedApp} from the class path. */
  void startScriptedApp(Jdk jdk, String... options) throws IOException {
    List<String> arguments = new ArrayList<>(List.of(options));
    arguments.addAll(
        List.of("-cp", joinPaths(FIXTURE_CLASSES, getH2Jar(), getServletApiJar()), MAIN_CLASS));
    startJvm(jdk, arguments.toArray(String[]::new));
  }

  void startJvm(Jdk jdk, String... arguments) throws IOException {
    List<String> allArguments = new ArrayList<>(List.of(ForkedApp.SHORT_DEBOUNCE_OPTION));
    allArguments.addAll(List.of(arguments));
    jvm = Jvm.start(jdk, directory, environment, allArguments);
  }

  /** Runs the JDK tool {@code name} to completion and returns its standard output. */
  String runJdkTool(Jdk jdk, String name, String... arguments) throws Exception {
    List<String> command =
        new ArrayList<>(List.of(jdk.getHome().resolve("bin/" + name).toString()));
    command.addAll(List.of(arguments));
    Jvm tool = Jvm.launch(directory, environment, command);
    assertThat(tool.awaitExitStatus()).as(() -> tool.out.getText() + tool.err.getText()).isZero();
    return tool.out.getText();
  }

  void writeRules(String rules) throws IOException {
    Path tempFile = Files.writeString(directory.resolve("next.tmp"), rules);
    Files.move(tempFile, directory.resolve("rules.conf"), StandardCopyOption.ATOMIC_MOVE);
  }

  String sendCommand(String command) throws Exception {
    jvm.writeLine(command);
    String responsePrefix = command + " -> ";
    try {
      return jvm.out.awaitEntry(responsePrefix, COMMAND_TIMEOUT).substring(responsePrefix.length());
    } catch (AssertionError e) {
      throw new AssertionError(jvm.err.getText(), e);
    }
  }

  /**
   * Loads every class that the rules target while no rules are active, and then loads the rules.
   */
  void loadAppClassesThenRules() throws Exception {
    for (String commandName : List.of("MethodCall", "UrlConnectionCall", "SqlCall")) {
      assertThat(sendCommand(commandName + " closed")).isIn("ok", "closed");
    }
    assertThat(sendCommand("HttpServerCall closed")).isEqualTo("200");
    writeRules(externalServices.formatAllFeaturesRules(0));
    jvm.err.awaitEntry("reloaded ");
  }

  void assertAllFeaturesAndGuardsWork(Jdk jdk) throws Exception {
    assertFeaturesWork();
    assertMethodsAreGuarded();
    assertClientIsGuarded("UrlConnectionCall");
    if (jdk != Jdk.JDK_8) {
      assertClientIsGuarded("JdkClient");
    }
    assertSqlIsGuarded();
    assertThat(List.of(sendCommand("HttpServerCall ok"), sendCommand("HttpServerCall closed")))
        .containsExactly("200", "429");
  }

  /** Checks remote rules, Redis, alerts and the admin port. */
  void assertFeaturesWork() throws Exception {
    jvm.err.awaitEntry("reloaded " + externalServices.getOrigin());
    jvm.err.awaitEntry("sharing limits through");
    assertThat(
            List.of(
                sendCommand("MethodCall ann"),
                sendCommand("MethodCall ann"),
                sendCommand("MethodCall bob")))
        .containsExactly("ann", REJECTION_EXCEPTION, "bob");
    assertThat(sendCommand("MethodCall broken")).isEqualTo("IOException");
    waitUntil(() -> assertThat(externalServices.alerts).isNotEmpty());

    TestHttpClient adminClient =
        new TestHttpClient(jvm.err.awaitEntry("admin page at ").replaceAll(".* at |/$", ""));
    assertThat(adminClient.get("/metrics").body()).contains("weir_calls_total");
    assertThat(
            List.of(adminClient.getStatus("/status.json"), adminClient.getStatus("/suggest.json")))
        .containsOnly(200);
  }

  void assertMethodsAreGuarded() throws Exception {
    assertThat(sendCommand("MethodCall closed")).isEqualTo(REJECTION_EXCEPTION);
    assertThat(sendCommand("MethodCall flaky")).isEqualTo("ok");
    assertThat(sendCommand("MethodCall hang")).isEqualTo("spare for hang");
    assertInterfaceRuleApplies();
  }

  void assertInterfaceRuleApplies() throws Exception {
    assertThat(sendCommand("MethodCall inherited")).isEqualTo(REJECTION_EXCEPTION);
  }

  void assertClientIsGuarded(String commandName) throws Exception {
    assertThat(sendCommand(commandName + " closed")).isEqualTo("ConnectException");
    assertThat(sendCommand(commandName + " flaky")).isEqualTo("ok");
    assertThat(sendCommand(commandName + " hang")).isEqualTo("spare");
  }

  /** Checks that a typed adapter can be defined and linked to its library. */
  void assertServletIsGuarded() throws Exception {
    assertThat(List.of(sendCommand("ServletCall ok"), sendCommand("ServletCall closed")))
        .containsExactly("200", "429");
  }

  void assertSqlIsGuarded() throws Exception {
    assertThat(
            List.of(
                sendCommand("SqlCall ok"),
                sendCommand("SqlCall closed"),
                sendCommand("SqlCall hang")))
        .containsExactly("ok", "53R00", "57014");
  }
}
