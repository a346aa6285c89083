package dev.weir.deployed;

import static dev.weir.harness.Awaits.waitUntil;
import static java.util.concurrent.TimeUnit.MINUTES;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.weir.harness.Jdk;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** A server that redeploys the war when it changes. */
abstract class WarContract extends DeployedContract {
  Path war;

  WarContract(Jdk jdk) {
    super(jdk);
  }

  /**
   * When the new rules are applied, the old deployment's classes are still loaded, by a closed
   * class loader.
   */
  @Test
  @Tag("soak")
  @Order(Order.DEFAULT + 1)
  @Timeout(value = 5, unit = MINUTES)
  void redeployedAppIsGuardedByExistingAndNewRules() throws Exception {
    String firstDeployment = storeClient.performAction("classes", "");
    Files.setLastModifiedTime(war, FileTime.from(Instant.now()));
    await()
        .atMost(3, MINUTES)
        .dontCatchUncaughtExceptions()
        .ignoreExceptions()
        .untilAsserted(() ->
            assertThat(storeClient.performAction("classes", ""))
                .contains("Pricing")
                .isNotEqualTo(firstDeployment));

    storeClient.assertMethodsAreHandled();
    saveRules("wide { method = \"org.apache.http.impl.*.*\", limit = 0/s }");

    waitUntil(() ->
        assertThat(storeClient.performAction("apache", storeClient.upstream.getUrl("/ok")))
            .contains("rule 'wide' rejected"));
    saveRules("");
    waitUntil(() ->
        assertThat(storeClient.performAction("apache", storeClient.upstream.getUrl("/ok")))
            .isEqualTo("answer"));
  }
}
