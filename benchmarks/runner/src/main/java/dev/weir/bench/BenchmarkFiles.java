package dev.weir.bench;

import com.google.common.collect.ObjectArrays;
import dev.weir.harness.Libraries;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Locates the build output that benchmarks run, and creates their temporary files and JVM options.
 */
final class BenchmarkFiles {
  static final Path ROOT = Path.of("").toAbsolutePath();
  static final String CLASS_PATH = System.getProperty("java.class.path");

  /** The agent's internal classes, for a fork that runs without the agent. */
  static final String AGENT_CLASS_PATH = System.getProperty("bench.agent.classpath");

  private static final String TOMCAT = "org.apache.tomcat.embed:tomcat-embed-core";
  private static final String AGENT_JAR =
      System.getProperty("bench.agent", "agent/target/weir-agent.jar");

  private BenchmarkFiles() {}

  /** Returns the JVM option that loads the agent with {@code rulesFile}. */
  static String getAgentOption(Path rulesFile) {
    return "-javaagent:" + ROOT.resolve(AGENT_JAR) + "=" + rulesFile;
  }

  /**
   * Returns the JVM options for a fork whose rules {@link WeirRules} can replace. They are empty if
   * {@code implementationName} is a peer library.
   */
  static List<String> createJvmOptions(String implementationName) throws IOException {
    if (!implementationName.startsWith(WeirRules.NAME)) {
      return List.of();
    }
    Path rulesFile = writeRulesFile(1, i -> WeirRules.INITIAL_RULE);
    return List.of(
        getAgentOption(rulesFile),
        "-D" + WeirRules.RULES_FILE_PROPERTY + "=" + rulesFile,
        "-Dweir.settle-ms=2");
  }

  /**
   * Returns {@code jvmOptions} plus a fixed, pre-touched heap. A growing heap would cause page
   * faults during measurement.
   */
  static List<String> withFixedHeap(String... jvmOptions) {
    return Stream.concat(
            Stream.of("-Xms512m", "-Xmx512m", "-XX:+AlwaysPreTouch"), Stream.of(jvmOptions))
        .toList();
  }

  /**
   * Returns the arguments that run {@code mainClass} with no libraries but Tomcat and {@code
   * artifacts}, each given as {@code group:artifact}.
   */
  static List<String> getTomcatArguments(Class<?> mainClass, String... artifacts) {
    Libraries libraries = Libraries.of(ObjectArrays.concat(TOMCAT, artifacts));
    String classPath =
        Libraries.toClassPath(
            List.of(
                Libraries.containing(mainClass), Libraries.containing(OkServer.class), libraries));
    return List.of("-cp", classPath, mainClass.getName());
  }

  static URI toLoopbackUrl(int port, String path) {
    return URI.create("http://127.0.0.1:" + port + path);
  }

  static Path getTempDirectory() throws IOException {
    return Files.createDirectories(ROOT.resolve("benchmarks/runner/target/scratch"));
  }

  /**
   * Writes a new file with {@code ruleCount} rules. {@code ruleGenerator} maps an index to a rule's
   * body.
   */
  static Path writeRulesFile(int ruleCount, IntFunction<String> ruleGenerator) throws IOException {
    return Files.writeString(
        Files.createTempFile(getTempDirectory(), "rules", ".conf"),
        IntStream.range(0, ruleCount)
            .mapToObj(i -> "r" + i + " { " + ruleGenerator.apply(i) + " }")
            .collect(Collectors.joining("\n", "rules {\n", "\n}\n")));
  }

  /**
   * Replaces each {@link Capacity#UNLIMITED} rate in {@code rulesFile} with 0/s, so that a
   * benchmark can verify that its rules apply.
   */
  static void setRatesToZero(Path rulesFile) throws IOException {
    Files.writeString(
        rulesFile, Files.readString(rulesFile).replace(Capacity.UNLIMITED.getRate() + "/s", "0/s"));
  }
}
