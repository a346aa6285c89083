package dev.weir.host;

import static dev.weir.harness.Awaits.waitUntil;
import static dev.weir.harness.Jdk.JDK_11;
import static dev.weir.harness.Jdk.JDK_17;
import static dev.weir.harness.Jdk.JDK_21;
import static dev.weir.harness.Jdk.JDK_25;
import static dev.weir.harness.Jdk.JDK_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.example.fixture.host.CustomSystemLoader;
import com.example.fixture.host.OsgiLauncher;
import com.example.fixture.monitoring.LateLoggingAndJmxApp;
import dev.weir.harness.Jdk;
import dev.weir.harness.Jvm;
import dev.weir.harness.Libraries;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/**
 * Tests class loaders that restrict visibility. In the module systems, the app can see its base
 * class but not that class's interface, which a rule targets.
 */
class ClassLoadersIT extends HostSuite {
  private static final String FELIX = "org.apache.felix:org.apache.felix.framework:7.0.5";
  private static final String EQUINOX = "org.eclipse.platform:org.eclipse.osgi:3.24.300";
  private static final String JBOSS_MODULES = "org.jboss.modules:jboss-modules:2.1.6.Final";

  @Test
  void guardsFelixBundlesWithoutBootDelegation() throws Exception {
    startOsgi(FELIX);

    assertAllFeaturesAndGuardsWork(JDK_25);
    assertServletIsGuarded();
  }

  @Test
  @Tag("soak")
  void guardsEquinoxBundlesWithoutBootDelegation() throws Exception {
    startOsgi(EQUINOX);

    assertAllFeaturesAndGuardsWork(JDK_25);
    assertServletIsGuarded();
  }

  @Test
  @Tag("soak")
  void reloadGuardsAlreadyLoadedBundles() throws Exception {
    writeRules("rules {}");
    startOsgi(FELIX);
    loadAppClassesThenRules();

    assertAllFeaturesAndGuardsWork(JDK_25);
  }

  @OnJdks(
      value = JDK_17,
      soak = {JDK_11, JDK_25})
  void guardsJbossModulesWithoutSystemPackages(Jdk jdk) throws Exception {
    FixtureJars.createJar(createJbossModule("api"), Map.of(), FixtureJars.API_PACKAGE);
    FixtureJars.createJar(createJbossModule("base", "api"), Map.of(), FixtureJars.BASE_PACKAGE);
    Files.copy(getH2Jar(), createJbossModule("h2", "java.se"));
    Files.copy(getServletApiJar(), createJbossModule("servlet"));
    FixtureJars.createJar(
        createJbossModule("app", "base", "h2", "servlet", "java.se", "jdk.httpserver"),
        Map.of(),
        FixtureJars.APP_PACKAGE);

    startJvm(
        jdk,
        AGENT_OPTION,
        "-jar",
        Libraries.resolveFile(JBOSS_MODULES).toString(),
        "-mp",
        "modules",
        "app");

    assertAllFeaturesAndGuardsWork(jdk);
    assertServletIsGuarded();
  }

  @OnJdks(
      value = JDK_8,
      soak = {JDK_17, JDK_25})
  void guardsAppWithCustomSystemLoader(Jdk jdk) throws Exception {
    startWithSystemLoader(CustomSystemLoader.class, jdk);

    assertAllFeaturesAndGuardsWork(jdk);
  }

  @OnJdks(value = JDK_17, soak = JDK_8)
  void classAndJdbcRulesApplyWhenLoaderProvidesNoClassFiles(Jdk jdk) throws Exception {
    startWithSystemLoader(CustomSystemLoader.WithoutResources.class, jdk);

    assertFeaturesWork();
    assertThat(List.of(sendCommand("MethodCall closed"), sendCommand("MethodCall flaky")))
        .containsExactly(REJECTION_EXCEPTION, "ok");
    assertSqlIsGuarded();
    jvm.err.awaitEntry(
        "its class loader has no class com.example.fixture.host.PackagePrivateFallback");
  }

  @OnJdks(
      value = JDK_21,
      soak = {JDK_11, JDK_17, JDK_25})
  void ruleOnClassLoaderCausesNoClassCircularityError(Jdk jdk) throws Exception {
    writeRules(
        """
        rules {
          loader { method = "com.example.fixture.host.CustomSystemLoader.*", breaker = on, timeout = 1h }
          in { inbound = "/**", deadline = 1h }
          far { outbound = "127.0.0.1/closed", limit = 0/s }
        }\
        """);
    startWithSystemLoader(CustomSystemLoader.class, jdk);

    for (String module : List.of("java.base", "java.sql", "java.net.http", "jdk.httpserver")) {
      assertThat(sendCommand("LoadModuleClasses " + module)).isEqualTo("ok");
    }
    assertThat(sendCommand("UrlConnectionCall closed")).isEqualTo("ConnectException");
  }

  @OnJdks(
      value = JDK_8,
      soak = {JDK_11, JDK_17, JDK_21, JDK_25})
  void appCanSetLogManagerAndJmxServerAfterEveryFeatureHasRun(Jdk jdk) throws Exception {
    startScriptedApp(jdk, AGENT_OPTION);
    assertFeaturesWork();
    assertMethodsAreGuarded();

    assertThat(sendCommand("SelectLogManager now")).isEqualTo("own logging true, own JMX true");
  }

  @OnJdks(soak = {JDK_8, JDK_17, JDK_25})
  void usesLogManagerFromCommandLine(Jdk jdk) throws Exception {
    startScriptedApp(
        jdk,
        "-Djava.util.logging.manager=" + LateLoggingAndJmxApp.CustomLogManager.class.getName(),
        AGENT_OPTION);
    assertAllFeaturesAndGuardsWork(jdk);

    assertThat(sendCommand("SelectLogManager nothing")).isEqualTo("CustomLogManager");
  }

  /** A hidden supertype is resolved shortly after its subtype has loaded. */
  @Override
  void assertInterfaceRuleApplies() {
    waitUntil(super::assertInterfaceRuleApplies);
  }

  private void startWithSystemLoader(Class<?> loaderClass, Jdk jdk) throws Exception {
    String classPathOption =
        "-Dcustom.class.path=" + joinPaths(FIXTURE_CLASSES, getH2Jar(), Jvm.AGENT_JAR);
    String systemLoaderOption = "-Djava.system.class.loader=" + loaderClass.getName();
    // Without -Xshare:off, the JDK warns that a custom system loader disables class data sharing
    // for the app.
    startJvm(
        jdk,
        "-Xshare:off",
        classPathOption,
        systemLoaderOption,
        AGENT_OPTION,
        "-cp",
        FIXTURE_CLASSES.toString(),
        MAIN_CLASS);
  }

  private void startOsgi(String framework) throws IOException {
    startJvm(
        JDK_25,
        AGENT_OPTION,
        // Without this option, the JVM warns on stderr that the framework calls sun.misc.Unsafe.
        "--sun-misc-unsafe-memory-access=allow",
        "-cp",
        joinPaths(TEST_FIXTURE_CLASSES, Libraries.resolveFile(framework)),
        OsgiLauncher.class.getName(),
        getH2Jar().toString(),
        getServletApiJar().toString(),
        createBundle(FixtureJars.API_PACKAGE, "org.osgi.framework"),
        createBundle(FixtureJars.BASE_PACKAGE, FixtureJars.API_PACKAGE),
        createBundle(
            FixtureJars.APP_PACKAGE,
            FixtureJars.BASE_PACKAGE
                + ",org.h2,com.sun.net.httpserver,javax.servlet,javax.servlet.http"));
  }

  private String createBundle(String name, String imports) throws IOException {
    var headers =
        Map.of(
            "Bundle-ManifestVersion", "2",
            "Bundle-SymbolicName", name,
            "Export-Package", name,
            "Import-Package", imports);
    return FixtureJars.createJar(directory.resolve(name + ".jar"), headers, name).toString();
  }

  /** Writes a JBoss Modules descriptor and returns the path for the module's jar. */
  private Path createJbossModule(String name, String... dependencies) throws IOException {
    Path moduleDirectory = Files.createDirectories(directory.resolve("modules/" + name + "/main"));
    Files.writeString(
        moduleDirectory.resolve("module.xml"),
        """
        <module xmlns="urn:jboss:module:1.9" name="%s">
          <main-class name="%s"/>
          <resources><resource-root path="classes.jar"/></resources>
          <dependencies>%s</dependencies>
        </module>\
        """
            .formatted(
                name,
                MAIN_CLASS,
                Stream.of(dependencies)
                    .map("<module name=\"%s\"/>"::formatted)
                    .collect(joining())));
    return moduleDirectory.resolve("classes.jar");
  }
}
