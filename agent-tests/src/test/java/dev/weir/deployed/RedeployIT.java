package dev.weir.deployed;

import static dev.weir.harness.Awaits.waitUntil;
import static dev.weir.inbound.ServerLibraries.TOMCAT_9;
import static java.util.concurrent.TimeUnit.MINUTES;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.example.fixture.redeploy.Deployments;
import com.example.fixture.redeploy.RedeployingTomcat;
import dev.weir.harness.ForkedApp;
import dev.weir.harness.Jdk;
import dev.weir.harness.Jvm;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Weir retains nothing from an undeployed war that bundles its driver, pool and clients. */
@Timeout(value = 20, unit = MINUTES)
class RedeployIT {
  /**
   * The number of deployments needed to load Weir's classes and to use both versions of the rules.
   */
  private static final int WARM_UP_DEPLOYMENTS = 2;

  private static final long HEAP_NOISE_BYTES = 2_000_000;

  private static final String ADDED_RULE =
      "late { method = [com.example.fixture.store.Store.query, org.apache.http.HttpEntity.getContent], retry = 2 }";

  @TempDir Path directory;
  private ForkedApp<Deployments> app;
  private Deployments tomcat;
  private StoreClient storeClient;
  private String war;
  private List<String> clients = StoreClient.CLIENTS;

  /** On JDK 8 a new thread also inherits the protection domains of the code that starts it. */
  @Test
  void fewRedeploysLeakNothing() throws Exception {
    clients = List.of("url", "apache", "async");
    redeploysLeakNothing(Jdk.JDK_8, 4);
  }

  @Tag("soak")
  @ParameterizedTest
  @CsvSource({"JDK_17, 100", "JDK_8, 10", "JDK_25, 10"})
  void redeploysLeakNothing(Jdk jdk, int deploymentCount) throws Exception {
    startWithAgent(jdk);
    runDeploymentCycles(0, WARM_UP_DEPLOYMENTS);
    purgeCollectedLoaders();
    int adviceCount = tomcat.countRegisteredAdvice();
    long heapBytes = tomcat.measureHeapBytes();

    runDeploymentCycles(WARM_UP_DEPLOYMENTS, deploymentCount);

    purgeCollectedLoaders();
    assertThat(tomcat.getLeakReports())
        .noneMatch(report -> report.matches("(?s).*(dev\\.weir|\\[weir-).*"));
    assertThat(tomcat.countRegisteredAdvice()).isPositive().isEqualTo(adviceCount);
    waitUntil(() -> assertThat(tomcat.measureHeapBytes() - heapBytes).isLessThan(HEAP_NOISE_BYTES));
  }

  @Test
  @Tag("soak")
  void withoutAgentAppLeaksNothingAndDeliberateLeakIsDetected() throws Exception {
    startTomcat(Jdk.JDK_17);
    tomcat.deploy("/app", war);
    storeClient.assertOrdinaryCallsWork();
    tomcat.undeploy("/app");
    awaitNoLoaders();

    tomcat.deploy("/app", war);
    storeClient.performAction("method", "leakItem");
    tomcat.undeploy("/app");

    assertThat(tomcat.getLeakReports()).anyMatch(report -> report.contains("store.Item"));
    assertThat(tomcat.countLeakedLoaders()).isOne();
  }

  @Test
  @Tag("soak")
  void releasesThreadLocalsOnWeirThreadsWhileNextDeploymentUsesThem() throws Exception {
    startWithAgent(Jdk.JDK_17);
    tomcat.deploy("/app", war);
    assertThat(storeClient.performAction("method", "leakItemAsync")).isEqualTo("weir-worker");
    tomcat.undeploy("/app");
    tomcat.deploy("/app", war);

    waitUntil(() -> {
      for (int i = 0; i < 10; i++) {
        storeClient.performAction("method", "counted");
        assertThat(storeClient.performAction("method", "flakyAsync")).isEqualTo("price");
      }
      assertThat(tomcat.countLeakedLoaders()).isZero();
    });
  }

  private void runDeploymentCycles(int startCycle, int endCycle) throws Exception {
    for (int cycle = startCycle; cycle < endCycle; cycle++) {
      tomcat.deploy("/app", war);
      storeClient.assertOrdinaryCallsWork();
      // A reload encounters this deployment's classes, and those of earlier deployments that are
      // not yet collected.
      if (cycle % 2 == 1) {
        app.reloadRules(
            getRulesFile(), StoreClient.RULES.formatted(cycle % 4 == 1 ? ADDED_RULE : ""));
      }
      storeClient.assertOutboundCallsAreHandled();
      storeClient.assertStatementsTimeOut();
      storeClient.assertMethodsAreHandled();
      tomcat.undeploy("/app");
    }
  }

  /** Weak maps remove the entries of collected class loaders only when they are next used. */
  private void purgeCollectedLoaders() throws Exception {
    awaitNoLoaders();
    tomcat.deploy("/app", war);
    storeClient.performAction("sql", "select 1");
    tomcat.undeploy("/app");
    awaitNoLoaders();
  }

  /** OkHttp's threads hold their loader until they have been idle for a minute. */
  private void awaitNoLoaders() {
    await()
        .atMost(2, MINUTES)
        .dontCatchUncaughtExceptions()
        .pollInterval(Duration.ofSeconds(1))
        .untilAsserted(() -> assertThat(tomcat.countLeakedLoaders()).as("loaders left").isZero());
  }

  private void startWithAgent(Jdk jdk) throws Exception {
    Files.writeString(getRulesFile(), StoreClient.RULES.formatted(""));
    startTomcat(jdk, ForkedApp.SHORT_DEBOUNCE_OPTION, Jvm.createAgentOption(getRulesFile()));
  }

  private void startTomcat(Jdk jdk, String... agentOptions) throws Exception {
    war = Archives.createWar(directory.resolve("store.war"), Archives.JAVAX, "").toString();
    var options = new ArrayList<>(List.of(agentOptions));
    options.addAll(List.of("-XX:SoftRefLRUPolicyMSPerMB=0", "-XX:+UseSerialGC"));
    if (jdk != Jdk.JDK_8) {
      // As catalina.sh does, for the leak detector.
      for (String openedPackage : List.of("java.base/java.lang", "java.rmi/sun.rmi.transport")) {
        options.add("--add-opens=" + openedPackage + "=ALL-UNNAMED");
      }
    }
    var arguments = ForkedApp.buildArguments(options, RedeployingTomcat.class, TOMCAT_9);
    app = new ForkedApp<>(Jvm.start(jdk, directory, Map.of(), arguments), Deployments.class);
    tomcat = app.remote;
    storeClient = new StoreClient(tomcat.getPort(), clients);
  }

  private Path getRulesFile() {
    return directory.resolve("rules.conf");
  }

  @AfterEach
  void stopTomcat() throws Exception {
    try (var closedLast = app) {
      storeClient.close();
    }
  }
}
