package dev.weir.safety;

import static com.example.fixture.jdbc.H2Server.PASSWORD;

import com.example.fixture.safety.Scenario;
import com.example.fixture.safety.ScenarioRunner;
import dev.weir.harness.ForkedApp;
import dev.weir.harness.Jdk;
import dev.weir.harness.Jvm;
import dev.weir.harness.Libraries;
import dev.weir.harness.ProcessOutput;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** A JVM under the agent that runs the lambdas which tests send to it. */
final class ForkedApplication implements AutoCloseable {
  /** Deserializing a lambda loads the test class that declares it, hence JUnit and AssertJ. */
  private static final Libraries LIBRARIES =
      Libraries.of(
          "org.junit.jupiter:junit-jupiter-params",
          "org.assertj:assertj-core",
          "org.slf4j:slf4j-api",
          "org.postgresql:postgresql",
          "org.mariadb.jdbc:mariadb-java-client",
          "com.zaxxer:HikariCP",
          "org.springframework:spring-context",
          "org.springframework:spring-orm",
          "org.hibernate.orm:hibernate-core",
          "org.apache.tomcat.embed:tomcat-embed-core",
          "org.mybatis:mybatis",
          "org.mybatis:mybatis-spring",
          "com.squareup.okhttp3:okhttp",
          "org.apache.httpcomponents.client5:httpclient5");

  private final Path directory;
  private final ForkedApp<ScenarioRunner> app;

  ForkedApplication(String initialRules) throws Exception {
    directory = Files.createTempDirectory(Jvm.PROJECT_ROOT.resolve("agent-tests/target"), "safety");
    List<String> options =
        List.of(
            ForkedApp.SHORT_DEBOUNCE_OPTION,
            Jvm.createAgentOption(Files.writeString(getRulesFile(), initialRules)),
            "-Dh2.bindAddress=127.0.0.1",
            "-Ddatabase.password=" + PASSWORD);
    List<String> arguments =
        ForkedApp.buildArguments(
            options, ScenarioRunner.NewThreadRunner.class, LIBRARIES, Libraries.COMMON);
    app =
        new ForkedApp<>(
            Jvm.start(Jdk.JDK_25, directory, Map.of(), arguments), ScenarioRunner.class);
  }

  <T> T call(Scenario<T> scenario) throws Exception {
    return app.remote.run(scenario).getOrThrow();
  }

  void reload(String rules) throws IOException, InterruptedException {
    if (!rules.equals(Files.readString(getRulesFile()))) {
      app.reloadRules(getRulesFile(), rules);
    }
  }

  ProcessOutput getLog() {
    return app.jvm.err;
  }

  void assertNoUnexpectedOutput() {
    app.jvm.assertNoUnexpectedOutput();
  }

  private Path getRulesFile() {
    return directory.resolve("rules.conf");
  }

  @Override
  public void close() {
    app.close();
  }
}
