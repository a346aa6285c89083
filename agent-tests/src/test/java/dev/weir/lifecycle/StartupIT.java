package dev.weir.lifecycle;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.example.fixture.method.MethodCaller;
import com.example.fixture.method.Methods;
import com.example.fixture.method.Outcome;
import dev.weir.harness.ForkedApp;
import dev.weir.harness.Jdk;
import dev.weir.harness.Jvm;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.RejectedExecutionException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** How the agent finds its rules, and what happens when it cannot use them. */
class StartupIT {
  private static final String BLOCKING_RULES =
      "rules { closed { method = com.example.fixture.method.Orders.place, limit = 0/s } }";
  private static final String MISSPELLED_RULES =
      "rules {\n  closed {\n    inbound = \"/\"\n    limmit = 1/s\n  }\n}";
  private static final String AGENT_OPTION = "-javaagent:" + Jvm.AGENT_JAR;

  @TempDir Path directory;

  @ParameterizedTest
  @EnumSource
  void renamedJarFindsRulesInItsDirectoryAndLogsOneLine(Jdk jdk) throws Exception {
    Path agentDirectory = Files.createDirectory(directory.resolve("my tools"));
    Path jar = Files.copy(Jvm.AGENT_JAR, agentDirectory.resolve("guard 1.0.jar"));
    Files.writeString(agentDirectory.resolve("rules.conf"), BLOCKING_RULES);

    try (var app = new ForkedApp<>(startJvm(jdk, Map.of(), "-javaagent:" + jar), Methods.class)) {
      assertThat(app.jvm.err.awaitEntry("protecting"))
          .matches("(?s)\\[INFO] weir - \\d{4}-\\S+Z protecting .*");
      assertThat(app.jvm.err.getEntries()).hasSize(1);
      assertCallRejected(app);
    }
  }

  @Test
  void agentArgumentOverridesSystemPropertyAndEnvironmentVariable() throws Exception {
    assertStartsWithBlockingRules(
        Map.of("WEIR_RULES", "absent.conf"),
        "-Dweir.rules=absent.conf",
        AGENT_OPTION + "=mine.conf");
  }

  @Test
  void systemPropertyOverridesEnvironmentVariable() throws Exception {
    assertStartsWithBlockingRules(
        Map.of("WEIR_RULES", "absent.conf"), "-Dweir.rules=mine.conf", AGENT_OPTION);
  }

  @Test
  void readsRulesPathFromEnvironmentVariable() throws Exception {
    assertStartsWithBlockingRules(Map.of("WEIR_RULES", "mine.conf"), AGENT_OPTION);
  }

  @Test
  void ignoresApplicationConfigAndLoggingProperties() throws Exception {
    assertStartsWithBlockingRules(
        Map.of(),
        "-Dconfig.file=absent.conf",
        "-Dorg.slf4j.simpleLogger.logFile=System.out",
        AGENT_OPTION + "=mine.conf");
  }

  @ParameterizedTest
  @EnumSource
  void invalidFileStopsJvmWithLineNumberAndHint(Jdk jdk) throws Exception {
    Jvm jvm =
        startJvm(
            jdk,
            Map.of(),
            Jvm.createAgentOption(
                Files.writeString(directory.resolve("bad.conf"), MISSPELLED_RULES)));

    assertThat(jvm.awaitExitStatus()).isEqualTo(2);
    assertThat(jvm.err.getText()).contains("bad.conf:4", "limmit", "limit").doesNotContain("\tat ");
    assertThat(jvm.out.getEntries()).isEmpty();
  }

  @Test
  void rejectsFileTooLargeForHeapBeforeOutOfMemory() throws Exception {
    Path rules =
        Files.writeString(
            directory.resolve("big.conf"), "exempt = [" + "/a,".repeat(300_000) + "]");
    Jvm jvm = startJvm(Jdk.JDK_17, Map.of(), "-Xmx32m", Jvm.createAgentOption(rules));

    assertThat(jvm.awaitExitStatus()).isEqualTo(2);
    assertThat(jvm.err.getText())
        .contains("big.conf:1", "raise -Xmx")
        .doesNotContain("OutOfMemory");
  }

  @Test
  void missingFileStopsJvm() throws Exception {
    Jvm jvm = startJvm(Jdk.JDK_17, Map.of(), AGENT_OPTION + "=absent.conf");

    assertThat(jvm.awaitExitStatus()).isEqualTo(2);
    assertThat(jvm.err.getText()).contains("absent.conf");
    assertThat(jvm.out.getEntries()).isEmpty();
  }

  @Test
  void onBadRulesRunStartsUnprotectedAndKeepsWatching() throws Exception {
    Path rules = Files.writeString(directory.resolve("bad.conf"), MISSPELLED_RULES);

    try (var app =
        new ForkedApp<>(
            startJvm(Jdk.JDK_17, Map.of(), "-Dweir.on-bad-rules=run", Jvm.createAgentOption(rules)),
            Methods.class)) {
      assertThat(app.jvm.err.awaitEntry("limmit")).startsWith("[ERROR]");
      assertThat(app.remote.placeOrder("ann", Outcome.SUCCEED)).isEqualTo("placed for ann");

      app.reloadRules(rules, BLOCKING_RULES);

      assertCallRejected(app);
    }
  }

  @Test
  void agentDoesNotPreventJvmExit() throws Exception {
    Path rules = Files.writeString(directory.resolve("rules.conf"), BLOCKING_RULES);
    Path source =
        Files.writeString(
            directory.resolve("Brief.java"),
            "class Brief { public static void main(String[] args) {} }");

    try (Jvm jvm =
        Jvm.start(Jdk.JDK_17, directory, Jvm.createAgentOption(rules), source.toString())) {
      assertThat(jvm.awaitExitStatus()).isZero();
    }
  }

  private void assertStartsWithBlockingRules(Map<String, String> environment, String... options)
      throws Exception {
    Files.writeString(directory.resolve("mine.conf"), BLOCKING_RULES);
    try (var app = new ForkedApp<>(startJvm(Jdk.JDK_17, environment, options), Methods.class)) {
      assertCallRejected(app);
    }
  }

  private Jvm startJvm(Jdk jdk, Map<String, String> environment, String... options)
      throws IOException {
    return Jvm.start(
        jdk,
        directory,
        environment,
        ForkedApp.buildArguments(List.of(options), MethodCaller.class));
  }

  private static void assertCallRejected(ForkedApp<Methods> app) {
    assertThatThrownBy(() -> app.remote.placeOrder("ann", Outcome.SUCCEED))
        .isInstanceOf(RejectedExecutionException.class);
  }
}
