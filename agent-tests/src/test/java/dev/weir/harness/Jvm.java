package dev.weir.harness;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;

/** A forked JVM. Closing it fails if it printed anything that the test did not expect. */
public final class Jvm implements AutoCloseable {
  public static final Path PROJECT_ROOT = Path.of("..").toAbsolutePath().normalize();
  public static final Path AGENT_JAR = PROJECT_ROOT.resolve("agent/target/weir-agent.jar");
  public static final Path FIXTURE_CLASSES = PROJECT_ROOT.resolve("agent-tests/target/classes");

  private static final Pattern ROUTINE_LOG_PATTERN =
      Pattern.compile(
          "^\\[INFO] weir - |^\\[WARN] weir - \\S+ rule '[^']+' (rejected|would have rejected|breaker opened|had |skipped )"
              + "|^\\[WARN] weir - \\S+ last-good keeps nothing ");

  /** Tomcat logs these two lines if creating its {@code SecureRandom} takes more than 100 ms. */
  private static final Pattern SLOW_STARTUP_LOG_PATTERN =
      Pattern.compile(
          "SessionIdGeneratorBase createSecureRandom|Creation of SecureRandom instance");

  public final ProcessOutput out;
  public final ProcessOutput err;
  private final Process process;

  private Jvm(Process process) {
    this.process = process;
    this.out = new ProcessOutput(process.inputReader());
    this.err = new ProcessOutput(process.errorReader());
  }

  public static Jvm start(Jdk jdk, Path workingDirectory, String... arguments) throws IOException {
    return start(jdk, workingDirectory, Map.of(), List.of(arguments));
  }

  public static Jvm start(
      Jdk jdk, Path workingDirectory, Map<String, String> environment, List<String> arguments)
      throws IOException {
    // These JVMs are short-lived, so the optimizing compiler would only waste CPU.
    var command =
        new ArrayList<>(List.of(jdk.getJavaExecutable().toString(), "-XX:TieredStopAtLevel=1"));
    command.addAll(arguments);
    return launch(workingDirectory, environment, command);
  }

  /**
   * Starts a JVM with a launcher other than a JDK's {@code java}, such as a JDK tool or a jlink
   * image.
   */
  public static Jvm launch(
      Path workingDirectory, Map<String, String> environment, List<String> command)
      throws IOException {
    ProcessBuilder builder = new ProcessBuilder(command).directory(workingDirectory.toFile());
    builder
        .environment()
        .keySet()
        .removeAll(Set.of("WEIR_RULES", "JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS"));
    builder.environment().putAll(environment);
    return new Jvm(builder.start());
  }

  /** Returns the {@code -javaagent} option that loads the agent with {@code rulesFile}. */
  public static String createAgentOption(Path rulesFile) {
    return "-javaagent:" + AGENT_JAR + "=" + rulesFile;
  }

  public long getPid() {
    return process.pid();
  }

  /** Writes {@code line} to the JVM's standard input. */
  public void writeLine(String line) throws IOException {
    process.outputWriter().append(line).append('\n').flush();
  }

  public void closeInput() throws IOException {
    process.getOutputStream().close();
  }

  /** Waits until the JVM has exited and all its output is read, and returns its exit status. */
  public int awaitExitStatus() throws InterruptedException {
    int status = process.waitFor();
    out.awaitEndOfStream();
    err.awaitEndOfStream();
    return status;
  }

  /**
   * Fails if standard output or standard error has an entry that was not marked as expected.
   * Routine Weir log entries on standard error are allowed.
   */
  public void assertNoUnexpectedOutput() {
    assertThat(err.drainUnexpectedEntries())
        .filteredOn(ROUTINE_LOG_PATTERN.asPredicate().negate())
        .filteredOn(SLOW_STARTUP_LOG_PATTERN.asPredicate().negate())
        .as("standard error")
        .isEmpty();
    assertThat(out.drainUnexpectedEntries()).as("standard output").isEmpty();
  }

  @Override
  public void close() {
    // Process.destroy would also close the streams, and lose the last lines.
    process.toHandle().destroyForcibly();
    assertDoesNotThrow(this::awaitExitStatus);
    assertNoUnexpectedOutput();
  }
}
