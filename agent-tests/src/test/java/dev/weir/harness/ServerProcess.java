package dev.weir.harness;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.contentOf;

import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/**
 * Runs a server in a temporary directory. The server is stopped and the directory deleted when this
 * JVM exits, even if it is killed.
 */
public final class ServerProcess {
  private static final boolean IS_ROOT = System.getProperty("user.name").equals("root");
  private static final Path SETPRIV = Path.of("/usr/bin/setpriv");

  /**
   * Runs a server until standard input reaches EOF. Arguments: the directory, the signal that stops
   * the server immediately, and the server's command.
   */
  private static final String SUPERVISOR_SCRIPT =
      "dir=$1 signal=$2; shift 2; \"$@\" & read -r _; kill -s $signal $!; wait; rm -r \"$dir\"";

  public final Path directory;
  public final int port = findFreePort();

  private Process serverProcess;

  public ServerProcess() throws IOException {
    if (IS_ROOT) {
      requireProgram(SETPRIV, "util-linux");
    }
    directory = Files.createTempDirectory("weir-server");
    if (IS_ROOT) {
      var userLookup = directory.getFileSystem().getUserPrincipalLookupService();
      Files.setOwner(directory, userLookup.lookupPrincipalByName("nobody"));
    }
  }

  public static int findFreePort() throws IOException {
    try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      return socket.getLocalPort();
    }
  }

  /** Skips the test, or fails it in CI, if {@code program} is not installed. */
  public static void requireProgram(Path program, String debianPackage) {
    MissingProgramException.throwUnless(
        Files.isExecutable(program),
        program + " is missing: run ./test.sh, or install " + debianPackage);
  }

  /**
   * Returns the program {@code name} that {@code test.sh} installed with micromamba, or the one
   * that {@code environmentVariable} names. If it is missing, skips the test, or fails it in CI.
   */
  public static Path requireCondaProgram(String name, String environmentVariable) {
    String configuredPath = System.getenv(environmentVariable);
    Path program =
        configuredPath == null ? CondaEnvironments.getProgram(name, name) : Path.of(configuredPath);
    MissingProgramException.throwUnless(
        Files.isExecutable(program),
        program + " is missing: run ./test.sh, or set " + environmentVariable);
    return program;
  }

  public void runCommand(String... command) throws IOException, InterruptedException {
    assertThat(launchProcess(List.of(), command).waitFor()).as(this::readLog).isZero();
  }

  public void start(String signal, String... command) throws IOException {
    serverProcess =
        launchProcess(
            List.of("sh", "-c", SUPERVISOR_SCRIPT, "sh", directory.toString(), signal), command);
    Runtime.getRuntime().addShutdownHook(new Thread(this::stop));
  }

  /** Stops the server immediately and deletes its directory. */
  public void stop() {
    try {
      serverProcess.getOutputStream().close();
      serverProcess.waitFor();
    } catch (IOException | InterruptedException e) {
      throw new IllegalStateException(e);
    }
  }

  private Process launchProcess(List<String> wrapper, String... command) throws IOException {
    List<String> commandLine = new ArrayList<>(wrapper);
    if (IS_ROOT) {
      commandLine.addAll(
          List.of(SETPRIV.toString(), "--reuid=nobody", "--regid=nogroup", "--clear-groups"));
    }
    commandLine.addAll(List.of(command));
    return new ProcessBuilder(commandLine)
        .directory(directory.toFile())
        .redirectErrorStream(true)
        .redirectOutput(Redirect.appendTo(directory.resolve("log").toFile()))
        .start();
  }

  public String readLog() {
    return contentOf(directory.resolve("log").toFile());
  }
}
