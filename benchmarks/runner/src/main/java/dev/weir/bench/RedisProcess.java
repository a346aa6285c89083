package dev.weir.bench;

import static com.google.common.base.Preconditions.checkState;

import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.exceptions.JedisConnectionException;

/** A {@code redis-server} on a free loopback port, without persistence. */
final class RedisProcess implements AutoCloseable {
  final int port;

  private final Path directory =
      Files.createTempDirectory(BenchmarkFiles.getTempDirectory(), "redis");
  private final List<String> command = new ArrayList<>(List.of("redis-server", "redis.conf"));
  private Process process;

  RedisProcess(String settings, String... options) throws IOException {
    try (ServerSocket portProbe = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      port = portProbe.getLocalPort();
    }
    Files.writeString(
        directory.resolve("redis.conf"), "bind 127.0.0.1\nport %d\n%s\n".formatted(port, settings));
    command.addAll(List.of(options));
    start();
  }

  RedisProcess() throws IOException {
    this("save \"\"\nrepl-diskless-sync-delay 0");
  }

  void start() throws IOException {
    process =
        new ProcessBuilder(command)
            .directory(directory.toFile())
            .redirectErrorStream(true)
            .redirectOutput(Redirect.DISCARD)
            .start();
    BenchmarkChecks.waitUntil("Redis responded to INFO", () -> !getInfo("server").isEmpty());
  }

  /**
   * Returns {@code section} of the INFO output, or an empty string if the server is unreachable.
   */
  String getInfo(String section) {
    try (Jedis client = connect()) {
      return client.info(section);
    } catch (JedisConnectionException e) {
      return "";
    }
  }

  Jedis connect() {
    return new Jedis("127.0.0.1", port);
  }

  String getUrl() {
    return "redis://127.0.0.1:" + port;
  }

  void sendSignal(String signalName) throws IOException, InterruptedException {
    String killCommand = "kill -s " + signalName + " " + process.pid();
    checkState(new ProcessBuilder("sh", "-c", killCommand).start().waitFor() == 0, killCommand);
  }

  /** Writes a rules file with one shared limit on {@link App#serve}. */
  static Path writeRulesFile(String redisSettings, String limitSettings) throws IOException {
    return Files.writeString(
        Files.createTempFile(BenchmarkFiles.getTempDirectory(), "rules", ".conf"),
        "redis { %s }\nrules { r { method = \"%s.serve\", limit { shared = true, %s } } }"
            .formatted(redisSettings, App.class.getName(), limitSettings));
  }

  @Override
  public void close() {
    process.destroyForcibly().onExit().join();
  }
}
