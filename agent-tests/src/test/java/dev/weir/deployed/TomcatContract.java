package dev.weir.deployed;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.harness.Jdk;
import dev.weir.harness.Libraries;
import dev.weir.harness.ServerProcess;
import java.nio.file.Files;
import java.nio.file.Path;

/** The war on the Tomcat distribution, started and stopped by Tomcat's scripts. */
abstract class TomcatContract extends WarContract {
  private final String version;
  private final Libraries fixtures;
  private Path home;

  TomcatContract(Jdk jdk, String version, Libraries fixtures) {
    super(jdk);
    this.version = version;
    this.fixtures = fixtures;
  }

  @Override
  Process installAndStart(String agentOption, int port) throws Exception {
    home = unpackDistribution("org.apache.tomcat:tomcat:tar.gz:" + version);
    Path serverXml = home.resolve("conf/server.xml");
    Files.writeString(
        serverXml,
        Files.readString(serverXml)
            .replace("port=\"8005\"", "port=\"" + ServerProcess.findFreePort() + "\"")
            .replace("port=\"8080\"", "address=\"127.0.0.1\" port=\"" + port + "\"")
            .replace("appBase=\"webapps\"", "appBase=\"apps\""));
    war =
        Archives.createWar(
            Files.createDirectory(home.resolve("apps")).resolve("app.war"), fixtures, "");
    Files.writeString(
        home.resolve("bin/setenv.sh"),
        "CATALINA_OPTS=\"$CATALINA_OPTS %s %s\"\n".formatted(agentOption, C1_ONLY_OPTION));
    return launchProcess(home.resolve("bin/catalina.sh"), "run");
  }

  /** Tomcat's main thread only returns, so any non-daemon thread would keep the JVM alive. */
  @Override
  void stopServer() throws Exception {
    runProcess(home.resolve("bin/shutdown.sh"));
    assertThat(server.waitFor()).as(this::readLog).isZero();
  }

  @Override
  String getShutdownLogPattern() {
    return "Destroying ProtocolHandler";
  }
}
