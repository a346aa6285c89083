package dev.weir.deployed;

import static dev.weir.harness.Awaits.waitUntil;
import static dev.weir.inbound.ServerLibraries.JAKARTA;
import static java.nio.file.StandardOpenOption.APPEND;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.harness.Jdk;
import dev.weir.harness.ServerProcess;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;

/** The war on the WildFly distribution, with the server's data source. */
abstract class WildFlyContract extends WarContract {
  WildFlyContract(Jdk jdk) {
    super(jdk);
  }

  @Override
  Process installAndStart(String agentOption, int port) throws Exception {
    Path home = unpackDistribution("org.wildfly:wildfly-dist:tar.gz:39.0.1.Final");
    war =
        Archives.createWar(
            home.resolve("standalone/deployments/app.war"),
            JAKARTA,
            "java:jboss/datasources/ExampleDS");
    Files.writeString(
        home.resolve("bin/standalone.conf"),
        "\nJAVA_OPTS=\"$JAVA_OPTS " + agentOption + "\"\n",
        APPEND);
    return launchProcess(
        home.resolve("bin/standalone.sh"),
        "-b=127.0.0.1",
        "-bmanagement=127.0.0.1",
        "-Djboss.http.port=" + port,
        "-Djboss.https.port=" + ServerProcess.findFreePort(),
        "-Djboss.management.http.port=" + ServerProcess.findFreePort());
  }

  @Test
  void bootsWithoutErrorsAndProvidesServerDataSource() throws Exception {
    assertThat(storeClient.performAction("classes", "")).contains("WildFlyDataSource");
    waitUntil(() -> assertThat(readLog()).contains("WFLYSRV0025"));
  }

  @Override
  String getShutdownLogPattern() {
    return "WFLYSRV0050";
  }
}
