package dev.weir.monitoring;

import com.example.fixture.monitoring.Relay;
import com.grack.nanojson.JsonObject;
import com.grack.nanojson.JsonParser;
import dev.weir.harness.ForkedApp;
import dev.weir.harness.Jdk;
import dev.weir.harness.Jvm;
import dev.weir.harness.TestHttpClient;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/**
 * An application running with the agent, with methods to change its rules and read its admin port.
 */
final class MonitoredApp implements AutoCloseable {
  static final String[] SHOP_ARGUMENTS = {
    "-jar", Jvm.PROJECT_ROOT + "/example-apps/shop/target/shop.jar", "0"
  };
  static final String FIXTURES_CLASS_PATH = Jvm.FIXTURE_CLASSES.toString();

  final Jvm jvm;
  private final Path rulesFile;

  MonitoredApp(Jdk jdk, Path directory, String rules, String... programArguments)
      throws IOException {
    rulesFile = Files.writeString(directory.resolve("rules.conf"), rules);
    var arguments =
        new ArrayList<>(List.of(ForkedApp.SHORT_DEBOUNCE_OPTION, Jvm.createAgentOption(rulesFile)));
    arguments.addAll(List.of(programArguments));
    jvm = Jvm.start(jdk, directory, Map.of(), arguments);
  }

  /** Returns the arguments that run a {@link Relay} in front of {@code upstream}. */
  static String[] createRelayArguments(StatusStubServer upstream) {
    return new String[] {"-cp", FIXTURES_CLASS_PATH, Relay.class.getName(), upstream.getOrigin()};
  }

  /** Returns a client for the next admin port that the application logs. */
  TestHttpClient awaitAdminClient() throws InterruptedException {
    return new TestHttpClient(jvm.err.awaitEntry("admin page at ").replaceAll(".* at |/$", ""));
  }

  TestHttpClient awaitServerClient(String name) throws InterruptedException {
    return new TestHttpClient(jvm.out.awaitEntry(name + " listening on ").replaceAll(".* on ", ""));
  }

  void saveRules(String rules) throws IOException {
    Path temporaryFile = Files.writeString(rulesFile.resolveSibling("next.tmp"), rules);
    Files.move(temporaryFile, rulesFile, StandardCopyOption.ATOMIC_MOVE);
  }

  /** Returns the log entry with the result of the reload. */
  String reloadRules(String rules) throws IOException, InterruptedException {
    saveRules(rules);
    return jvm.err.awaitEntry(" reload");
  }

  /** Returns the value of each series, keyed by its name and labels as exported. */
  static Map<String, Double> fetchMetrics(TestHttpClient admin)
      throws IOException, InterruptedException {
    return admin
        .get("/metrics")
        .body()
        .lines()
        .filter(line -> !line.startsWith("#"))
        .collect(
            Collectors.toMap(
                line -> line.substring(0, line.lastIndexOf(' ')),
                line -> Double.valueOf(line.substring(line.lastIndexOf(' ') + 1))));
  }

  static JsonObject fetchJson(TestHttpClient server, String path) throws Exception {
    return JsonParser.object().from(server.get(path).body());
  }

  @Override
  public void close() {
    jvm.close();
  }
}
