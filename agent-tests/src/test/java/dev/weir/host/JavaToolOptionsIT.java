package dev.weir.host;

import static dev.weir.harness.Awaits.waitUntil;
import static dev.weir.harness.Jdk.JDK_11;
import static dev.weir.harness.Jdk.JDK_17;
import static dev.weir.harness.Jdk.JDK_21;
import static dev.weir.harness.Jdk.JDK_25;
import static dev.weir.harness.Jdk.JDK_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.harness.Jdk;
import dev.weir.harness.Jvm;
import dev.weir.harness.ServerProcess;
import dev.weir.harness.TestHttpClient;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Weir in {@code JAVA_TOOL_OPTIONS}, where every JVM that starts will load it. */
class JavaToolOptionsIT extends HostSuite {
  @OnJdks(
      value = {JDK_8, JDK_25},
      soak = {JDK_11, JDK_17, JDK_21})
  void jdkToolsAndWeirCommandsDoNotReadRules(Jdk jdk) throws Exception {
    Files.writeString(directory.resolve("Empty.java"), "class Empty {}");
    Files.writeString(directory.resolve("good.conf"), "rules {}");
    Path jarCopy = Files.copy(Jvm.AGENT_JAR, directory.resolve("my copy.jar"));
    startScriptedApp(jdk);
    assertThat(sendCommand("MethodCall ok")).isEqualTo("ok");
    writeRules("rules { broken");
    environment.put("JAVA_TOOL_OPTIONS", AGENT_OPTION);

    assertThat(runJdkTool(jdk, "javac", "Empty.java")).isEmpty();
    assertThat(runJdkTool(jdk, "jar", "cf", "empty.jar", "Empty.class")).isEmpty();
    assertThat(runJdkTool(jdk, "keytool", "-help")).isEmpty();
    assertThat(runJdkTool(jdk, "jps", "-q")).contains("" + jvm.getPid());
    assertThat(runJdkTool(jdk, "jcmd", "" + jvm.getPid(), "VM.version"))
        .startsWith(jvm.getPid() + ":");
    assertThat(runJdkTool(jdk, "java", "-jar", jarCopy.toString(), "check", "good.conf"))
        .contains("rules");
  }

  @Test
  void guardsSourceLauncherProgram() throws Exception {
    Files.writeString(
        directory.resolve("Script.java"),
        "class Script { public static void main(String[] a) {} }");
    environment.put("JAVA_TOOL_OPTIONS", AGENT_OPTION);

    startJvm(JDK_17, "Script.java");

    jvm.err.awaitEntry("Picked up");
    jvm.err.awaitEntry("protecting with");
  }

  @Test
  void shutdownScriptJvmTakesNeitherAdminPortNorLimitShare() throws Exception {
    int port = ServerProcess.findFreePort();
    writeRules(externalServices.formatAllFeaturesRules(port));
    environment.put("JAVA_TOOL_OPTIONS", AGENT_OPTION);
    startScriptedApp(JDK_17);
    jvm.err.awaitEntry("Picked up");
    assertFeaturesWork();
    waitUntil(() -> assertThat(externalServices.getFleetSize()).isOne());

    try (Jvm scriptJvm =
        Jvm.start(
            JDK_17,
            directory,
            environment,
            List.of("-cp", FIXTURE_CLASSES.toString(), MAIN_CLASS))) {
      scriptJvm.err.awaitEntry("Picked up");
      scriptJvm.err.awaitEntry("admin cannot listen");
      scriptJvm.err.awaitEntry("sharing limits through");

      assertThat(externalServices.getFleetSize()).isOne();
      assertThat(TestHttpClient.forPort(port).get("/metrics").body())
          .contains("weir_calls_total{outcome=\"success\",rule=\"keyed\"} 2");
      scriptJvm.closeInput();
      assertThat(scriptJvm.awaitExitStatus()).isZero();
    }
  }
}
