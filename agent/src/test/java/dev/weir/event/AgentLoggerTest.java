package dev.weir.event;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class AgentLoggerTest {
  private final PrintStream originalStandardError = System.err;
  private final ByteArrayOutputStream capturedOutput = new ByteArrayOutputStream();

  @TempDir Path directory;

  @BeforeEach
  void captureStandardError() {
    System.setErr(new PrintStream(capturedOutput, true, UTF_8));
  }

  @AfterEach
  void restoreStandardError() {
    AgentLogger.configure(Severity.INFO, null);
    System.setErr(originalStandardError);
  }

  @Test
  void eventBelowMinSeverityIsRetainedButNotLogged() {
    AgentLogger.configure(Severity.WARN, null);
    Event infoEvent = new Event(Event.Kind.REMOTE_BACK, "all is well");

    EventPublisher.publish(infoEvent);
    AgentLogger.warn("not all");

    assertThat(capturedOutput.toString(UTF_8)).contains("not all").doesNotContain("all is well");
    assertThat(EventPublisher.getRecentEvents()).contains(infoEvent);
  }

  @Test
  void retainsOnlyLatest200Events() {
    for (int i = 0; i < 1000; i++) {
      EventPublisher.publish(new Event(Event.Kind.REMOTE_BACK, "number " + i));
    }

    assertThat(EventPublisher.getRecentEvents())
        .hasSize(200)
        .extracting(event -> event.message)
        .containsSubsequence("number 999", "number 900")
        .doesNotContain("number 799");
  }

  @Test
  void appendsToFileAndRecreatesItAfterRotation() throws IOException {
    Path file = Files.writeString(directory.resolve("weir.log"), "yesterday\n");
    AgentLogger.configure(Severity.INFO, file.toString());

    AgentLogger.warn("first\nforged");
    Path rotated = Files.move(file, directory.resolve("weir.log.1"));
    AgentLogger.info("second é");

    assertThat(rotated)
        .content(UTF_8)
        .startsWith("yesterday\n")
        .containsPattern("\\[WARN] weir - \\S+Z first\\?forged\n");
    assertThat(file).content(UTF_8).contains("second é").doesNotContain("first");
    assertThat(capturedOutput.toString(UTF_8)).doesNotContain("first", "second");
  }

  @Test
  void logsToStandardErrorWhileFileIsUnwritable() throws IOException {
    Path file = directory.resolve("absent/weir.log");
    AgentLogger.configure(Severity.INFO, file.toString());

    AgentLogger.info("first");
    AgentLogger.info("second");
    Files.createDirectory(file.getParent());
    AgentLogger.info("third");

    assertThat(capturedOutput.toString(UTF_8))
        .containsOnlyOnce("until log.file can be written")
        .contains("first", "second")
        .doesNotContain("third");
    assertThat(file).content().contains("third");
  }
}
