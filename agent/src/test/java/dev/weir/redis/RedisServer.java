package dev.weir.redis;

import static dev.weir.testing.Programs.requireProgram;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.contentOf;
import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;

import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import redis.clients.jedis.Connection;

/**
 * A real {@code redis-server} on a free loopback port. It is killed when this JVM exits for any
 * reason.
 */
final class RedisServer implements AutoCloseable {
  private static final String EXECUTABLE = "/usr/bin/redis-server";
  private static final String KILL_ON_STDIN_EOF_SCRIPT =
      "\"$@\" & echo $!; read -r _; kill -9 $!; wait";

  final int port;
  final Path directory;

  private final String[] options;
  private Process shell;
  private String pid;

  /** {@code settings} are lines of {@code redis.conf}, which override the defaults. */
  RedisServer(Path parent, String settings, String... options) throws IOException {
    requireProgram(EXECUTABLE, "redis-server");
    this.options = options;
    port = findFreePort();
    directory = Files.createTempDirectory(parent, "redis");
    Files.writeString(
        directory.resolve("redis.conf"), "bind 127.0.0.1\nport %d\n%s\n".formatted(port, settings));
    start();
  }

  static RedisServer startDefault(Path parent) throws IOException {
    return new RedisServer(parent, "save \"\"\nrepl-diskless-sync-delay 0");
  }

  static int findFreePort() throws IOException {
    try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      return socket.getLocalPort();
    }
  }

  void start() throws IOException {
    List<String> command =
        new ArrayList<>(
            List.of("sh", "-c", KILL_ON_STDIN_EOF_SCRIPT, "sh", EXECUTABLE, "redis.conf"));
    command.addAll(List.of(options));
    command.addAll(List.of("--logfile", "log"));
    shell =
        new ProcessBuilder(command)
            .directory(directory.toFile())
            .redirectError(Redirect.appendTo(directory.resolve("log").toFile()))
            .start();
    pid = shell.inputReader().readLine();
    Awaits.waitUntil(() -> contentOf(directory.resolve("log").toFile()), this::isListening);
  }

  /** Waits until this replica is synchronized with its master. */
  void awaitReplicationLink() {
    Awaits.waitUntil(
        "the replica is in sync",
        () -> executeCommand("INFO", "replication").toString().contains("master_link_status:up"));
  }

  private boolean isListening() {
    try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), port)) {
      return socket.isConnected();
    } catch (IOException e) {
      return false;
    }
  }

  String getAddress() {
    return "127.0.0.1:" + port;
  }

  String getUrl() {
    return "redis://" + getAddress();
  }

  Connection connect() {
    Connection connection = new Connection("127.0.0.1", port);
    connection.setSoTimeout(30_000);
    return connection;
  }

  /** Returns the reply to {@code command}, with byte arrays decoded as strings. */
  Object executeCommand(String command, String... arguments) {
    try (Connection connection = connect()) {
      connection.sendCommand(() -> command.getBytes(UTF_8), arguments);
      return decodeReply(connection.getOne());
    }
  }

  private static Object decodeReply(Object reply) {
    if (reply instanceof List<?> list) {
      return list.stream().map(RedisServer::decodeReply).toList();
    }
    return reply instanceof byte[] bytes ? new String(bytes, UTF_8) : reply;
  }

  /**
   * Adds the user {@code weir}, with the password {@code secret} and the ACL from {@code
   * docs/fleet.md}.
   */
  void addDocumentedUser() {
    Matcher aclMatcher =
        Pattern.compile("ACL (SETUSER weir on >secret .*)")
            .matcher(contentOf(Path.of("../docs/fleet.md").toFile()));
    assertThat(aclMatcher.find()).isTrue();
    executeCommand("ACL", aclMatcher.group(1).split(" ", -1));
  }

  /** Returns the keys of limits, excluding the member set. */
  List<String> getLimitKeys(String namespace) {
    return ((List<?>) executeCommand("KEYS", namespace + ":*"))
        .stream().map(String::valueOf).filter(key -> !key.endsWith(":members")).toList();
  }

  /** Returns the number of EVALSHA commands that the server has received. */
  long getScriptCallCount() {
    Matcher callsMatcher =
        Pattern.compile("cmdstat_evalsha:calls=(\\d+)")
            .matcher((String) executeCommand("INFO", "commandstats"));
    return callsMatcher.find() ? Long.parseLong(callsMatcher.group(1)) : 0;
  }

  void suspendProcess() {
    sendSignal("STOP");
  }

  void resumeProcess() {
    sendSignal("CONT");
  }

  private void sendSignal(String signalName) {
    ProcessBuilder kill = new ProcessBuilder("sh", "-c", "kill -s " + signalName + " " + pid);
    assertThat(assertDoesNotThrow(() -> kill.start().waitFor())).isZero();
  }

  /** Kills the server with SIGKILL, to simulate a crash. */
  void kill() {
    assertDoesNotThrow(() -> {
      shell.getOutputStream().close();
      shell.waitFor();
    });
  }

  @Override
  public void close() {
    kill();
  }
}
