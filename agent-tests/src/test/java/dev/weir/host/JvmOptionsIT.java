package dev.weir.host;

import static dev.weir.harness.Jdk.JDK_11;
import static dev.weir.harness.Jdk.JDK_17;
import static dev.weir.harness.Jdk.JDK_21;
import static dev.weir.harness.Jdk.JDK_25;
import static dev.weir.harness.Jdk.JDK_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.harness.Jdk;
import dev.weir.harness.Jvm;
import java.nio.file.Files;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Tests JVMs with full verification, class data sharing or restricted permissions. */
class JvmOptionsIT extends HostSuite {
  @OnJdks(
      value = {JDK_11, JDK_21},
      soak = {JDK_8, JDK_17, JDK_25})
  void wovenJdkClassesPassVerification(Jdk jdk) throws Exception {
    startScriptedApp(jdk, "-Xverify:all", AGENT_OPTION);

    assertAllFeaturesAndGuardsWork(jdk);
  }

  @OnJdks(
      value = JDK_8,
      soak = {JDK_11, JDK_17, JDK_21, JDK_25})
  void reloadWeavesClassesLoadedWithoutVerification(Jdk jdk) throws Exception {
    writeRules("rules {}");
    startScriptedApp(jdk, AGENT_OPTION);
    loadAppClassesThenRules();

    assertAllFeaturesAndGuardsWork(jdk);
  }

  @OnJdks(soak = {JDK_8, JDK_11, JDK_17, JDK_21, JDK_25})
  void attachEnablesEveryFeatureInRunningApp(Jdk jdk) throws Exception {
    startScriptedApp(jdk);
    assertThat(sendCommand("MethodCall closed")).isEqualTo("ok");
    assertThat(sendCommand("UrlConnectionCall closed")).isEqualTo("ok");

    runJdkTool(
        jdk, "java", "-jar", Jvm.AGENT_JAR.toString(), "attach", "" + jvm.getPid(), "rules.conf");

    assertAllFeaturesAndGuardsWork(jdk);
    if (jdk.version >= 21) {
      // The JDK warns about dynamically loaded agents.
      jvm.err.ignoreEntries("WARNING: ");
    }
  }

  @Test
  void printsNoWarningWithCdsEnabledAndUnsafeDenied() throws Exception {
    startScriptedApp(
        JDK_25,
        "-Xshare:on",
        "--sun-misc-unsafe-memory-access=deny",
        "--illegal-native-access=deny",
        AGENT_OPTION);

    assertAllFeaturesAndGuardsWork(JDK_25);
  }

  @OnJdks(soak = {JDK_17, JDK_21})
  void weavesClassesFromAppCdsArchiveWithoutWarning(Jdk jdk) throws Exception {
    String classPath = joinPaths(FixtureJars.createAppJar(directory), getH2Jar());
    startJvm(jdk, "-XX:ArchiveClassesAtExit=app.jsa", "-cp", classPath, MAIN_CLASS);
    assertThat(
            List.of(
                sendCommand("MethodCall ok"),
                sendCommand("UrlConnectionCall ok"),
                sendCommand("SqlCall ok")))
        .containsOnly("ok");
    exitAndAssertSuccess();

    startJvm(
        jdk,
        "-Xshare:on",
        "-XX:SharedArchiveFile=app.jsa",
        "-Xlog:class+load:file=loaded.txt",
        AGENT_OPTION,
        "-cp",
        classPath,
        MAIN_CLASS);

    assertAllFeaturesAndGuardsWork(jdk);
    assertThat(directory.resolve("loaded.txt"))
        .content()
        .contains(MAIN_CLASS + " source: shared objects");
  }

  @OnJdks(
      value = JDK_8,
      soak = {JDK_11, JDK_17})
  void securityManagerKeepsLimitsAndFailsOpenOnDeniedPermission(Jdk jdk) throws Exception {
    startWithSecurityManager(
        jdk,
        "grant codeBase \"file:%s\" { permission java.security.AllPermission; };"
            .formatted(Jvm.AGENT_JAR));

    assertFeaturesWork();
    assertThat(sendCommand("MethodCall closed")).isEqualTo(REJECTION_EXCEPTION);
    assertThat(List.of(sendCommand("MethodCall flaky"), sendCommand("MethodCall flaky")))
        .containsExactly("IOException", "ok");
    assertThat(sendCommand("UrlConnectionCall ok")).isEqualTo("ok");
    assertServletIsGuarded();
    exitAndAssertSuccess();
    jvm.err.awaitEntry("AccessControlException");
    jvm.err.ignoreEntries("AccessControlException");
  }

  @OnJdks(soak = {JDK_8, JDK_11, JDK_17})
  void appRunsWhenSecurityManagerGrantsWeirNothing(Jdk jdk) throws Exception {
    startWithSecurityManager(jdk, "");

    jvm.err.awaitEntry("could not start, so the app runs unprotected");
    assertThat(List.of(sendCommand("MethodCall closed"), sendCommand("UrlConnectionCall closed")))
        .containsOnly("ok");
  }

  private void startWithSecurityManager(Jdk jdk, String agentGrant) throws Exception {
    String appGrant =
        """
        grant codeBase "file:%s/" {
          permission java.lang.RuntimePermission "getenv.UPSTREAM";
          permission java.net.SocketPermission "127.0.0.1", "connect";
          permission java.io.FilePermission "%s", "read";
        };
        grant { permission java.util.PropertyPermission "org.glassfish.web.*", "read"; };
        """
            .formatted(FIXTURE_CLASSES, getServletApiJar());
    Files.writeString(directory.resolve("app.policy"), appGrant + agentGrant);
    startScriptedApp(
        jdk, "-Djava.security.manager", "-Djava.security.policy=app.policy", AGENT_OPTION);
    if (jdk == JDK_17) {
      jvm.err.awaitEntry("has enabled the Security Manager");
      jvm.err.awaitEntry("Security Manager is deprecated");
    }
  }
}
