package dev.weir.host;

import static dev.weir.harness.Jdk.JDK_11;
import static dev.weir.harness.Jdk.JDK_17;
import static dev.weir.harness.Jdk.JDK_21;
import static dev.weir.harness.Jdk.JDK_25;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.harness.Jdk;
import dev.weir.harness.Jvm;
import dev.weir.harness.Libraries;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.spi.ToolProvider;

/** Apps on the module path, and runtimes with few modules. */
class ModulesIT extends HostSuite {
  private static final String MIN_MODULES = "java.base,java.instrument";

  @OnJdks(
      value = JDK_17,
      soak = {JDK_11, JDK_21, JDK_25})
  void guardsModuleWithoutOpensAlongsideTypesafeConfigModule(Jdk jdk) throws Exception {
    Path source =
        Files.writeString(
            directory.resolve("module-info.java"),
            "module app { requires java.net.http; requires java.sql; requires jdk.httpserver; }");
    Path jar = FixtureJars.createAppJar(directory);
    runToolInProcess("javac", "--release", "11", source.toString());
    runToolInProcess(
        "jar",
        "--update",
        "--file",
        jar.toString(),
        "-C",
        directory.toString(),
        "module-info.class");
    String modulePath =
        joinPaths(jar, getH2Jar(), Libraries.resolveFile("com.typesafe:config:1.4.10"));

    startJvm(
        jdk,
        AGENT_OPTION,
        "-p",
        modulePath,
        "--add-modules",
        "ALL-MODULE-PATH",
        "-m",
        "app/" + MAIN_CLASS);

    assertAllFeaturesAndGuardsWork(jdk);
  }

  @OnJdks(
      value = JDK_25,
      soak = {JDK_11, JDK_17})
  void linksTypedAdapterToPackagesExportedOnlyToApp(Jdk jdk) throws Exception {
    Path source =
        Files.writeString(
            directory.resolve("module-info.java"),
            "module servlet { exports javax.servlet to app; exports javax.servlet.http to app; }");
    Path servletJar = Files.copy(getServletApiJar(), directory.resolve("servlet.jar"));
    runToolInProcess(
        "javac",
        "--release",
        "11",
        "-Xlint:-module",
        "--patch-module",
        "servlet=" + servletJar,
        source.toString());
    runToolInProcess(
        "jar",
        "--update",
        "--file",
        servletJar.toString(),
        "-C",
        directory.toString(),
        "module-info.class");
    String modulePath = joinPaths(FixtureJars.createAppJar(directory), servletJar);
    writeRules("rules { closed { inbound = /inbound/closed, limit = 0/s } }");

    startJvm(
        jdk, AGENT_OPTION, "-p", modulePath, "--add-modules", "servlet", "-m", "app/" + MAIN_CLASS);

    assertServletIsGuarded();
  }

  @OnJdks(
      value = JDK_25,
      soak = {JDK_11, JDK_17, JDK_21})
  void everyFeatureWorksWithMinimalModules(Jdk jdk) throws Exception {
    startScriptedApp(jdk, "--limit-modules", MIN_MODULES, AGENT_OPTION);

    assertAllFeaturesExceptJdbcWork();
  }

  @OnJdks(soak = {JDK_11, JDK_17, JDK_21, JDK_25})
  void everyFeatureWorksOnMinimalJlinkImage(Jdk jdk) throws Exception {
    runJdkTool(jdk, "jlink", "--add-modules", MIN_MODULES, "--output", "image");
    String java = directory.resolve("image/bin/java").toString();

    jvm =
        Jvm.launch(
            directory,
            environment,
            List.of(java, AGENT_OPTION, "-cp", FIXTURE_CLASSES.toString(), MAIN_CLASS));

    assertAllFeaturesExceptJdbcWork();
  }

  private void assertAllFeaturesExceptJdbcWork() throws Exception {
    jvm.err.awaitEntry("this JVM has no java.sql module");
    assertFeaturesWork();
    assertMethodsAreGuarded();
    assertClientIsGuarded("UrlConnectionCall");
  }

  private static void runToolInProcess(String tool, String... arguments) {
    assertThat(ToolProvider.findFirst(tool).orElseThrow().run(System.out, System.err, arguments))
        .isZero();
  }
}
