package dev.weir.host;

import static dev.weir.harness.Jdk.JDK_17;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.harness.Jvm;
import dev.weir.harness.Libraries;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

/**
 * Tests an app that has its own copies of the libraries that Weir bundles, and sets their system
 * properties.
 */
class BundledLibraryIsolationIT extends HostSuite {
  private static final String BYTE_BUDDY_AGENT = "net.bytebuddy:byte-buddy-agent:1.18.12";
  private static final Libraries APP_LIBRARIES =
      Libraries.of(
          "net.bytebuddy:byte-buddy:1.18.12",
          "com.typesafe:config:1.3.4",
          "org.slf4j:slf4j-simple:2.0.9",
          "org.slf4j:slf4j-api:2.0.9",
          "redis.clients:jedis:7.1.0");

  private static final List<String> PROPERTIES =
      List.of(
          "-Dconfig.file=app.conf",
          "-Dconfig.override_with_env_vars=true",
          "-Dorg.slf4j.simpleLogger.logFile=System.out",
          "-Dorg.slf4j.simpleLogger.log.app=debug",
          "-Dorg.slf4j.simpleLogger.defaultLogLevel=off",
          "-Dslf4j.provider=org.slf4j.simple.SimpleServiceProvider",
          "-Dnet.bytebuddy.experimental=true");

  /** Each would make its library print or fail. */
  private static final List<String> DISRUPTIVE_PROPERTIES =
      List.of(
          "-Dconfig.trace=loads,substitutions",
          "-Dconfig.strategy=absent.Strategy",
          "-Dslf4j.internal.verbosity=debug",
          "-Dnet.bytebuddy.dump=absent/directory",
          "-Dnet.bytebuddy.processor=absent",
          "-Djedis.bufferSize=bad",
          "-Dpicocli.trace=DEBUG",
          "-Dprometheus.config=absent.properties",
          "-Dio.prometheus.exporter.includeCreatedTimestamps=bad",
          "-Dio.prometheus.metrics.exemplarsEnabled=bad");

  @Test
  void appLibrariesUseAppSettingsAndAppWeavingCoexistsWithWeir() throws Exception {
    Files.writeString(directory.resolve("app.conf"), "greeting = hello, mode = off");
    List<Path> jars = new ArrayList<>(APP_LIBRARIES.resolveJars());
    jars.addAll(List.of(FIXTURE_CLASSES, Libraries.resolveFile(BYTE_BUDDY_AGENT)));
    List<String> arguments = new ArrayList<>(PROPERTIES);
    arguments.addAll(
        List.of(
            AGENT_OPTION,
            "-javaagent:" + Libraries.resolveFile(BYTE_BUDDY_AGENT),
            "-cp",
            joinPaths(jars.toArray(Path[]::new)),
            getResourcePath("AppWithBundledLibraries.java"),
            "" + ExternalServices.getRedisPort()));

    startJvm(JDK_17, arguments.toArray(String[]::new));

    assertThat(sendCommand("MethodCall ok")).isEqualTo("ok");
    jvm.err.awaitEntry("SLF4J: Attempting to load provider");
    jvm.out.awaitEntry("DEBUG app - hello off PONG");
    assertFeaturesWork();
    assertMethodsAreGuarded();
    jvm.out.awaitEntry("advice ran");
    jvm.out.ignoreEntries("advice ran");
  }

  @Test
  void bundledLibrariesIgnoreAppSettings() throws Exception {
    environment.put("CONFIG_FORCE_mode", "off");
    List<String> options = new ArrayList<>(PROPERTIES);
    options.addAll(DISRUPTIVE_PROPERTIES);
    List<String> checkArguments = new ArrayList<>(options);
    checkArguments.addAll(List.of("-jar", Jvm.AGENT_JAR.toString(), "check", "rules.conf"));
    options.add(AGENT_OPTION);

    startScriptedApp(JDK_17, options.toArray(String[]::new));
    Jvm checkJvm = Jvm.start(JDK_17, directory, environment, checkArguments);

    assertThat(checkJvm.awaitExitStatus()).isZero();
    assertThat(checkJvm.err.getEntries()).isEmpty();
    assertFeaturesWork();
    assertMethodsAreGuarded();
  }
}
