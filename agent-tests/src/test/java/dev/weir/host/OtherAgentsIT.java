package dev.weir.host;

import static dev.weir.harness.Jdk.JDK_17;
import static dev.weir.harness.Jdk.JDK_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.harness.Jdk;
import dev.weir.harness.Jvm;
import dev.weir.harness.Libraries;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Stream;
import org.jacoco.core.analysis.Analyzer;
import org.jacoco.core.analysis.CoverageBuilder;
import org.jacoco.core.analysis.IMethodCoverage;
import org.jacoco.core.tools.ExecFileLoader;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Tests Weir before and after other agents, with weaving at class load and on reload. */
class OtherAgentsIT extends HostSuite {
  private static final String OPEN_TELEMETRY =
      "io.opentelemetry.javaagent:opentelemetry-javaagent:2.34.0";
  private static final String JACOCO = "org.jacoco:org.jacoco.agent:jar:runtime:0.8.16";
  private static final String SPAN_LOG_PREFIX = "LoggingSpanExporter - ";

  enum AgentOrder {
    WEIR_FIRST,
    WEIR_LAST
  }

  enum WeavingTime {
    AT_LOAD,
    BY_RELOAD
  }

  @ParameterizedTest
  @CsvSource("JDK_17, WEIR_LAST, BY_RELOAD")
  void openTelemetryEmitsSpansForEveryCallType(Jdk jdk, AgentOrder order, WeavingTime weaving)
      throws Exception {
    environment.putAll(
        Map.of(
            "OTEL_TRACES_EXPORTER", "logging",
            "OTEL_METRICS_EXPORTER", "none",
            "OTEL_LOGS_EXPORTER", "none",
            "OTEL_JAVA_ENABLED_RESOURCE_PROVIDERS", "none",
            "OTEL_INSTRUMENTATION_METHODS_INCLUDE",
                "com.example.fixture.host.MethodCall[flaky,closed]"));
    startWithOtherAgent(OPEN_TELEMETRY, jdk, order, weaving);

    assertAllFeaturesAndGuardsWork(jdk);
    exitAndAssertSuccess();

    assertThat(countSpans("'MethodCall.flaky'")).isBetween(2L, 3L);
    assertThat(countSpans(" CLIENT ", "/flaky", "opentelemetry.http-url-connection"))
        .isBetween(1L, 2L);
    assertThat(countSpans(" CLIENT ", "/flaky", "opentelemetry.java-http-client"))
        .isEqualTo(jdk == JDK_8 ? 0 : 2);
    assertThat(countSpans("opentelemetry.jdbc")).isPositive();
    assertThat(countSpans("jedis") + countSpans("/rules") + countSpans("/hook"))
        .as("Weir's own calls")
        .isZero();
    assertThat(countSpans(" SERVER ", "/inbound/ok")).isOne();
  }

  @Tag("soak")
  @ParameterizedTest
  @CsvSource({
    "JDK_17, WEIR_FIRST, BY_RELOAD",
    "JDK_8, WEIR_FIRST, AT_LOAD",
    "JDK_21, WEIR_LAST, AT_LOAD"
  })
  void openTelemetryEmitsSpansInOtherConfigurations(Jdk jdk, AgentOrder order, WeavingTime weaving)
      throws Exception {
    openTelemetryEmitsSpansForEveryCallType(jdk, order, weaving);
  }

  @ParameterizedTest
  @CsvSource("JDK_17, WEIR_FIRST, BY_RELOAD")
  void jacocoRecordsOnlyExecutedMethods(Jdk jdk, AgentOrder order, WeavingTime weaving)
      throws Exception {
    startWithOtherAgent(JACOCO, jdk, order, weaving);

    assertAllFeaturesAndGuardsWork(jdk);
    exitAndAssertSuccess();

    var execFileLoader = new ExecFileLoader();
    execFileLoader.load(directory.resolve("jacoco.exec").toFile());
    var coverage = new CoverageBuilder();
    new Analyzer(execFileLoader.getExecutionDataStore(), coverage)
        .analyzeAll(FIXTURE_CLASSES.resolve("com/example/fixture/host/MethodCall.class").toFile());
    assertThat(coverage.getClasses().iterator().next().getMethods())
        .filteredOn(method -> method.getMethodCounter().getCoveredCount() > 0)
        .map(IMethodCoverage::getName)
        .contains("flaky", "keyed")
        .doesNotContain("perform");
  }

  @Tag("soak")
  @ParameterizedTest
  @CsvSource({
    "JDK_25, WEIR_LAST, BY_RELOAD",
    "JDK_8, WEIR_FIRST, AT_LOAD",
    "JDK_21, WEIR_LAST, AT_LOAD"
  })
  void jacocoRecordsOnlyExecutedMethodsInOtherConfigurations(
      Jdk jdk, AgentOrder order, WeavingTime weaving) throws Exception {
    jacocoRecordsOnlyExecutedMethods(jdk, order, weaving);
  }

  @Test
  void sameAgentJarGivenTwiceGuardsOnce() throws Exception {
    startScriptedApp(JDK_17, AGENT_OPTION, AGENT_OPTION);

    jvm.err.awaitEntry("already running");
    assertFeaturesWork();
    assertMethodsAreGuarded();
  }

  @Test
  void ignoresSecondAgentCopyAndLogsActiveRulesFile() throws Exception {
    Path jarCopy = Files.copy(Jvm.AGENT_JAR, directory.resolve("copy.jar"));
    Files.writeString(
        directory.resolve("other.conf"), "rules.all { outbound = \"*\", limit = 0/s }");

    startScriptedApp(JDK_8, AGENT_OPTION, "-javaagent:" + jarCopy + "=other.conf");

    assertThat(jvm.err.awaitEntry("already running")).contains("rules.conf", "other.conf");
    assertThat(sendCommand("UrlConnectionCall ok")).isEqualTo("ok");
    assertMethodsAreGuarded();
  }

  @Override
  void ignoreThirdPartyOutput() {
    jvm.err.ignoreEntries(SPAN_LOG_PREFIX);
    jvm.err.ignoreEntries("opentelemetry-javaagent - version");
    // OpenTelemetry adds itself to the boot class path.
    jvm.err.ignoreEntries("Sharing is only supported for boot loader classes");
  }

  private long countSpans(String... substrings) {
    return jvm.err.getEntries().stream()
        .filter(entry ->
            entry.contains(SPAN_LOG_PREFIX) && Stream.of(substrings).allMatch(entry::contains))
        .count();
  }

  private void startWithOtherAgent(
      String agentCoordinates, Jdk jdk, AgentOrder order, WeavingTime weaving) throws Exception {
    String otherAgentOption = "-javaagent:" + Libraries.resolveFile(agentCoordinates);
    if (weaving == WeavingTime.BY_RELOAD) {
      writeRules("rules {}");
    }
    startScriptedApp(
        jdk,
        order == AgentOrder.WEIR_FIRST ? AGENT_OPTION : otherAgentOption,
        order == AgentOrder.WEIR_FIRST ? otherAgentOption : AGENT_OPTION);
    assertThat(sendCommand("MethodCall busy")).isEqualTo("ok");
    if (weaving == WeavingTime.BY_RELOAD) {
      loadAppClassesThenRules();
    }
  }
}
