package dev.weir.fleet;

import static org.assertj.core.api.Assertions.assertThat;

import com.example.fixture.fleet.IdleApp;
import com.example.fixture.method.MethodCaller;
import com.example.fixture.method.Methods;
import com.example.fixture.method.Outcome;
import dev.weir.harness.Awaits;
import dev.weir.harness.ForkedApp;
import dev.weir.harness.Jdk;
import dev.weir.harness.Jvm;
import dev.weir.harness.LoadGenerator;
import dev.weir.harness.ServerProcess;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Tests shared limits in the built jar, and that they have no side effects on the application. */
class FleetIT {
  private static final String REDIS_SERVER = "/usr/bin/redis-server";
  private static final String OPENSSL = "/usr/bin/openssl";
  private static final String CLASS_LOAD_LOG_OPTION = "-Xlog:class+load:classes.log";
  private static final String CONNECTED_MESSAGE = "sharing limits through";

  @TempDir Path directory;

  private static String formatOrdersRule(String limit) {
    return "rules { orders { method = \"com.example.fixture.method.Orders.place\", limit { %s } } }"
        .formatted(limit);
  }

  private static ServerProcess startTlsRedis() throws Exception {
    ServerProcess.requireProgram(Path.of(REDIS_SERVER), "redis-server");
    ServerProcess.requireProgram(Path.of(OPENSSL), "openssl");
    ServerProcess redis = new ServerProcess();
    String certificateCommand =
        OPENSSL
            + " req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 -subj /CN=redis"
            + " -addext subjectAltName=IP:127.0.0.1 -keyout key.pem -out ca.pem";
    redis.runCommand(certificateCommand.split(" ", -1));
    String serverOptions =
        " --bind 127.0.0.1 --port 0 --tls-port %d --tls-cert-file ca.pem --tls-key-file key.pem"
            + " --tls-auth-clients no --requirepass hunter2";
    redis.start("KILL", (REDIS_SERVER + serverOptions.formatted(redis.port)).split(" ", -1));
    Awaits.waitUntil(() -> assertThat(redis.readLog()).contains("Ready to accept"));
    return redis;
  }

  private static String formatRedisSettings(ServerProcess redis) {
    return "redis { url = \"rediss://:hunter2@127.0.0.1:%d\", ca-file = \"%s\", timeout = 30s }\n"
        .formatted(redis.port, redis.directory.resolve("ca.pem"));
  }

  @Test
  void jvmsOfEachVersionShareOneLimitAndSurviveRedisOutage() throws Exception {
    ServerProcess redis = startTlsRedis();
    Path file =
        writeRules(
            formatRedisSettings(redis)
                + formatOrdersRule("rate = 60/3650day, per = arg.0, shared = true"));
    // These properties are meant for the application's Jedis and slf4j, not Weir's.
    var options =
        List.of("-Djedis.bufferSize=bad", "-Dslf4j.provider=bad", Jvm.createAgentOption(file));
    List<ForkedApp<Methods>> fleet = new ArrayList<>();
    try {
      for (Jdk jdk : List.of(Jdk.JDK_8, Jdk.JDK_17, Jdk.JDK_25)) {
        Jvm jvm =
            Jvm.start(
                jdk, directory, Map.of(), ForkedApp.buildArguments(options, MethodCaller.class));
        fleet.add(new ForkedApp<>(jvm, Methods.class));
        jvm.err.awaitEntry(CONNECTED_MESSAGE);
      }
      AtomicInteger callIndex = new AtomicInteger();
      assertThat(
              LoadGenerator.countAdmitted(
                  150, () -> tryPlaceOrder(fleet.get(callIndex.getAndIncrement() % 3), "ann")))
          .isEqualTo(60);

      redis.stop();
      for (ForkedApp<Methods> app : fleet) {
        assertThat(app.jvm.err.awaitEntry("Redis is unreachable")).contains("on-failure = local");
        assertThat(tryPlaceOrder(app, "bob")).isTrue();
        assertThat(app.jvm.err.getText()).doesNotContain("hunter2");
      }
    } finally {
      fleet.forEach(ForkedApp::close);
      redis.stop();
    }
  }

  private static boolean tryPlaceOrder(ForkedApp<Methods> app, String customer) throws Exception {
    try {
      return app.remote.placeOrder(customer, Outcome.SUCCEED) != null;
    } catch (RejectedExecutionException e) {
      // The limit rejected the call.
      return false;
    }
  }

  @Test
  void loadsRedisClassesOnlyWhenUsedAndStartsNeitherJmxNorLogging() throws Exception {
    ServerProcess redis = startTlsRedis();
    Path file = writeRules(formatOrdersRule("rate = 5/s, per = arg.0"));
    try (Jvm jvm = startIdleApp(file)) {
      assertThat(readLoadedClasses())
          .anyMatch(name -> name.contains("dev.weir.guard.ratelimit.KeyedRateLimiter"))
          .noneMatch(name ->
              name.matches(
                  ".*(\\.(redis|jedis|distributed)\\.|RedisSpec|RedisUrl|RedisAddress|RedisReader|Distributed).*"));

      Path temporaryFile = directory.resolve("next.tmp");
      Files.writeString(
          temporaryFile,
          formatRedisSettings(redis) + formatOrdersRule("rate = 5/s, shared = true"));
      Files.move(temporaryFile, file, StandardCopyOption.ATOMIC_MOVE);
      jvm.err.awaitEntry(CONNECTED_MESSAGE);
      assertThat(jvm.err.awaitEntry("reloaded")).contains("redis changed");
      assertThat(readLoadedClasses())
          .anyMatch(name -> name.contains("jedis.Connection"))
          .noneMatch(name -> name.matches("javax?\\.(lang\\.)?management\\..*|.*\\.LogManager"));
    } finally {
      redis.stop();
    }
  }

  @Test
  void unresponsiveRedisDoesNotDelayStartup() throws Exception {
    try (ServerSocket unresponsiveServer =
        new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      String redis = "redis { url = \"redis://127.0.0.1:%d\", timeout = 1min }\n";
      Path file =
          writeRules(
              redis.formatted(unresponsiveServer.getLocalPort())
                  + formatOrdersRule("rate = 5/s, shared = true"));
      try (Jvm jvm = startIdleApp(file)) {
        assertThat(jvm.err.getText()).doesNotContain(CONNECTED_MESSAGE, "unreachable");
      }
    }
  }

  /** Returns once the application is running. */
  private Jvm startIdleApp(Path rules) throws Exception {
    String classes = Jvm.FIXTURE_CLASSES.toString();
    Jvm jvm =
        Jvm.start(
            Jdk.JDK_17,
            directory,
            CLASS_LOAD_LOG_OPTION,
            ForkedApp.SHORT_DEBOUNCE_OPTION,
            Jvm.createAgentOption(rules),
            "-cp",
            classes,
            IdleApp.class.getName());
    jvm.out.awaitEntry("running");
    return jvm;
  }

  private List<String> readLoadedClasses() throws Exception {
    return Files.readAllLines(directory.resolve("classes.log")).stream()
        .map(line -> line.replaceAll(".*] | source: .*", ""))
        .toList();
  }

  private Path writeRules(String rules) throws Exception {
    return Files.writeString(directory.resolve("rules.conf"), rules);
  }
}
