package dev.weir.lifecycle;

import static org.assertj.core.api.Assertions.assertThat;

import com.example.fixture.inbound.JdkServerFixture;
import com.example.fixture.inbound.WebServerFixture;
import dev.weir.harness.ForkedApp;
import dev.weir.harness.Jdk;
import dev.weir.harness.Jvm;
import dev.weir.harness.TestHttpClient;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Tests {@code attach}, from both the command's side and the target JVM's. */
class AttachIT {
  /** Only the target JVM has the RATE variable. Duplicate guards would halve the limit. */
  private static final String RULES = "rules { few { inbound = \"/app/**\", limit = ${RATE} } }";

  @TempDir Path directory;
  @TempDir Path appDirectory;

  @ParameterizedTest
  @CsvSource({"JDK_17, JDK_8", "JDK_8, JDK_17", "JDK_17, JDK_25"})
  void appSurvivesInvalidFileAndIsGuardedOnceByValidFile(Jdk commandJdk, Jdk targetJdk)
      throws Exception {
    try (ForkedApp<WebServerFixture> app =
        startWebApp(targetJdk, ForkedApp.SHORT_DEBOUNCE_OPTION)) {
      TestHttpClient client = TestHttpClient.forPort(app.remote.getPort());
      Path rules =
          Files.writeString(directory.resolve("my rules.conf"), RULES.replace("limit", "limmit"));

      Jvm failedAttach = runAttach(commandJdk, app.jvm.getPid(), "my rules.conf", 2);
      assertThat(failedAttach.err.getText())
          .contains("my rules.conf:1: rules.few.limmit", "keeps running unchanged");
      assertThat(client.getStatuses(5, "/app/")).containsOnly(200);

      Files.writeString(rules, RULES);
      assertThat(runAttach(commandJdk, app.jvm.getPid(), "my rules.conf", 0).out.getText())
          .contains("protecting with 1 rule", "few (inbound /app/**)");
      assertThat(client.getStatus("/app/")).isEqualTo(200);

      assertThat(runAttach(commandJdk, app.jvm.getPid(), "./my rules.conf", 0).out.getText())
          .contains("nothing has changed");
      assertThat(client.getStatuses(4, "/app/")).containsExactly(200, 200, 200, 429);

      app.reloadRules(rules, "rules {}");
      assertThat(client.getStatus("/app/")).isEqualTo(200);
      if (targetJdk == Jdk.JDK_25) {
        // The JDK's warning about a dynamically loaded agent.
        app.jvm.err.ignoreEntries("WARNING: ");
      }
    }
  }

  @Test
  void rejectsDifferentFileWhenAgentIsAlreadyRunning() throws Exception {
    Path firstRulesFile = Files.writeString(directory.resolve("first.conf"), RULES);
    Files.writeString(directory.resolve("second.conf"), "rules {}");
    try (ForkedApp<WebServerFixture> app =
        startWebApp(Jdk.JDK_17, Jvm.createAgentOption(firstRulesFile))) {
      assertThat(runAttach(Jdk.JDK_25, app.jvm.getPid(), "second.conf", 1).err.getText())
          .contains("already runs there with " + firstRulesFile);

      assertThat(TestHttpClient.forPort(app.remote.getPort()).getStatuses(5, "/app/"))
          .containsExactly(200, 200, 200, 200, 429);
    }
  }

  @ParameterizedTest
  @CsvSource({"-Xrs, runs with -Xrs", "-XX:-EnableDynamicAgentLoading, EnableDynamicAgentLoading"})
  void jvmThatDisallowsAttachKeepsRunning(String option, String reason) throws Exception {
    Files.writeString(directory.resolve("rules.conf"), RULES);
    try (ForkedApp<WebServerFixture> app = startWebApp(Jdk.JDK_25, option)) {
      assertThat(runAttach(Jdk.JDK_17, app.jvm.getPid(), "rules.conf", 1).err.getText())
          .contains(reason);

      assertThat(TestHttpClient.forPort(app.remote.getPort()).getStatuses(5, "/app/"))
          .containsOnly(200);
    }
  }

  @Test
  void doesNotSignalNonJvmProcess() throws Exception {
    Process process = new ProcessBuilder("cat").start();
    try {
      assertThat(runAttach(Jdk.JDK_17, process.pid(), "rules.conf", 1).err.getText())
          .contains("not a JVM");
    } finally {
      process.getOutputStream().close();
    }
    assertThat(process.waitFor()).isZero();
  }

  private ForkedApp<WebServerFixture> startWebApp(Jdk jdk, String option) throws Exception {
    return new ForkedApp<>(
        Jvm.start(
            jdk,
            appDirectory,
            Map.of("RATE", "4/day"),
            ForkedApp.buildArguments(List.of(option), JdkServerFixture.class)),
        WebServerFixture.class);
  }

  private Jvm runAttach(Jdk jdk, long pid, String file, int expectedStatus) throws Exception {
    Jvm command =
        Jvm.start(jdk, directory, "-jar", Jvm.AGENT_JAR.toString(), "attach", "" + pid, file);
    int actualStatus = command.awaitExitStatus();
    assertThat(actualStatus).as(command.err.getText()).isEqualTo(expectedStatus);
    assertThat((expectedStatus == 0 ? command.err : command.out).getEntries()).isEmpty();
    assertThat(command.err.getText()).doesNotContain("\tat ");
    return command;
  }
}
