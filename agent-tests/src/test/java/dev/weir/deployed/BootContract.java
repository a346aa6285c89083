package dev.weir.deployed;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.harness.Jdk;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;

/** The store as an executable Spring Boot jar, with Boot's default server and pool. */
abstract class BootContract extends DeployedContract {
  private final String version;
  private final String launcher;

  BootContract(Jdk jdk, String version, String launcher) {
    super(jdk);
    this.version = version;
    this.launcher = "org.springframework.boot.loader." + launcher;
  }

  @Override
  Process installAndStart(String agentOption, int port) throws Exception {
    Path jar = Archives.createFatJar(directory.resolve("app.jar"), version, launcher);
    return launchProcess(
        getJavaExecutable(),
        agentOption,
        C1_ONLY_OPTION,
        "-jar",
        jar,
        "--server.address=127.0.0.1",
        "--server.port=" + port,
        "--server.context-path=/app",
        "--server.servlet.context-path=/app");
  }

  @Test
  void invokesMethodsThroughCglibProxy() throws Exception {
    assertThat(storeClient.performAction("classes", "")).contains("CGLIB");
  }

  @Override
  String getShutdownLogPattern() {
    return "the store has closed";
  }
}
