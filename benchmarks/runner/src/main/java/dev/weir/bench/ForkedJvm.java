package dev.weir.bench;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;

/**
 * A forked JVM with the default JIT compilers, as in production. It is killed after ten minutes.
 */
final class ForkedJvm implements AutoCloseable {
  private final Process process;
  private final Path logFile;

  ForkedJvm(List<String> jvmOptions, List<String> programArguments) throws IOException {
    logFile = Files.createTempFile(BenchmarkFiles.getTempDirectory(), "jvm", ".log");
    var command = new ArrayList<String>();
    command.add(TargetJdk.getToolPath("java"));
    command.add("-Djava.io.tmpdir=" + BenchmarkFiles.getTempDirectory());
    // Sentinel logs to several directories, all under user.home.
    command.add("-Duser.home=" + BenchmarkFiles.getTempDirectory());
    command.addAll(jvmOptions);
    command.addAll(programArguments);
    process = new ProcessBuilder(command).redirectError(logFile.toFile()).start();
    CompletableFuture.delayedExecutor(10, TimeUnit.MINUTES).execute(process::destroyForcibly);
  }

  /** Runs {@code mainClass}, which measures heap usage, and returns its single line of output. */
  static String measureHeap(
      List<String> jvmOptions, String maxHeapSize, Class<?> mainClass, String... arguments)
      throws IOException {
    var programArguments =
        new ArrayList<>(
            List.of(
                "-Xmx" + maxHeapSize,
                "-XX:+UseSerialGC",
                "-XX:MarkSweepDeadRatio=0",
                "-cp",
                BenchmarkFiles.CLASS_PATH,
                mainClass.getName()));
    programArguments.addAll(List.of(arguments));
    try (ForkedJvm jvm = new ForkedJvm(jvmOptions, programArguments)) {
      return jvm.readLineAfter("");
    }
  }

  /**
   * Runs {@code mainClass} under {@code rule}, and parses the numbers on its single line of output.
   */
  static double[] measureUnderRule(String rule, Class<?> mainClass, Object... arguments)
      throws IOException {
    var programArguments =
        new ArrayList<>(List.of("-cp", BenchmarkFiles.CLASS_PATH, mainClass.getName()));
    Arrays.stream(arguments).map(String::valueOf).forEach(programArguments::add);
    String agentOption = BenchmarkFiles.getAgentOption(BenchmarkFiles.writeRulesFile(1, i -> rule));
    try (ForkedJvm jvm =
        new ForkedJvm(BenchmarkFiles.withFixedHeap(agentOption), programArguments)) {
      return Arrays.stream(jvm.readLineAfter("").split(" "))
          .mapToDouble(Double::parseDouble)
          .toArray();
    }
  }

  /** Waits until {@code appName} prints its listening port, and returns that port. */
  int awaitPort(String appName) throws IOException {
    return Integer.parseInt(readLineAfter(appName + " listening on http://127.0.0.1:"));
  }

  /** Waits until Weir logs its admin port, and returns that port. */
  int awaitAdminPort() throws IOException {
    Pattern addressPattern = Pattern.compile("admin page at http://127.0.0.1:(\\d+)");
    BenchmarkChecks.waitUntil(
        "the admin port was open", () -> addressPattern.matcher(readLog()).find());
    return Integer.parseInt(
        addressPattern.matcher(readLog()).results().findFirst().orElseThrow().group(1));
  }

  /** Copies the JVM's standard output until it exits, and throws if its exit status is not 0. */
  void forwardOutput() throws IOException, InterruptedException {
    process.getInputStream().transferTo(System.out);
    if (process.waitFor() != 0) {
      throw new IOException("the JVM failed:\n" + readLog());
    }
  }

  /** Returns the JVM's standard error so far. */
  String readLog() throws IOException {
    return Files.readString(logFile);
  }

  ProcessHandle getProcessHandle() {
    return process.toHandle();
  }

  /** Writes {@code line} to the JVM's standard input, and returns its next line of output. */
  String sendCommand(String line) throws IOException {
    process.outputWriter().append(line).append('\n').flush();
    return readLineAfter("");
  }

  /**
   * Waits for an output line that starts with {@code prefix}, and returns the rest of that line.
   */
  String readLineAfter(String prefix) throws IOException {
    for (String line; (line = process.inputReader().readLine()) != null; ) {
      if (line.startsWith(prefix)) {
        return line.substring(prefix.length());
      }
    }
    throw new IOException("the JVM exited before printing the expected line:\n" + readLog());
  }

  @Override
  public void close() {
    process.destroyForcibly().onExit().join();
  }
}
