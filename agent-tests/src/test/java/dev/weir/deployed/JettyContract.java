package dev.weir.deployed;

import dev.weir.harness.Jdk;
import dev.weir.harness.Libraries;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** The war on the Jetty distribution. The suite's directory is the Jetty base. */
abstract class JettyContract extends WarContract {
  private final String version;
  private final String deployerModule;
  private final Libraries fixtures;

  JettyContract(Jdk jdk, String version, String deployerModule, Libraries fixtures) {
    super(jdk);
    this.version = version;
    this.deployerModule = deployerModule;
    this.fixtures = fixtures;
  }

  @Override
  Process installAndStart(String agentOption, int port) throws Exception {
    Path startJar =
        unpackDistribution("org.eclipse.jetty:jetty-home:tar.gz:" + version).resolve("start.jar");
    war =
        Archives.createWar(
            Files.createDirectory(directory.resolve("webapps")).resolve("app.war"), fixtures, "");
    Path settingsDirectory = Files.createDirectory(directory.resolve("start.d"));
    Files.write(
        settingsDirectory.resolve("weir.ini"), List.of("--exec", agentOption, C1_ONLY_OPTION));
    // A property that follows the deployer would reach only its environment, not the connector.
    return launchProcess(
        getJavaExecutable(),
        "-jar",
        startJar,
        "jetty.deploy.scanInterval=1",
        "jetty.http.host=127.0.0.1",
        "jetty.http.port=" + port,
        "--module=http," + deployerModule);
  }

  @Override
  String getShutdownLogPattern() {
    return "Stopped \\S*ServerConnector";
  }
}
