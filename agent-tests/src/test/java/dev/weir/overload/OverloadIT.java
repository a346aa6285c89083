package dev.weir.overload;

import static dev.weir.harness.Awaits.waitUntil;
import static dev.weir.harness.Libraries.COMMON;
import static dev.weir.jdbc.JdbcLibraries.DRIVERS;
import static org.assertj.core.api.Assertions.assertThat;

import com.example.fixture.overload.OverloadControl;
import com.example.fixture.overload.OverloadedApp;
import dev.weir.harness.ForkedApp;
import dev.weir.harness.Jdk;
import dev.weir.harness.SharedAppSuite;
import dev.weir.harness.TestHttpClient;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Tests {@code concurrency = auto} on each target. The simulation tests verify its quantitative
 * behavior.
 */
class OverloadIT extends SharedAppSuite<OverloadControl> {
  OverloadIT() {
    super(Jdk.JDK_17, OverloadControl.class);
  }

  @Override
  protected List<String> getJvmArguments(Path directory) {
    return ForkedApp.buildArguments(List.of(), OverloadedApp.class, COMMON, DRIVERS);
  }

  @AfterEach
  void stopLoad() throws Exception {
    app.stopLoad();
  }

  @Test
  void exportsConcurrencyLimitOnlyWhileOneIsActive() throws Exception {
    loadRulesText(
        """
        admin.port = 0
        rules.service { method = "*.OverloadedApp.Service.*", concurrency = auto }
        """);
    String logEntry = log.awaitEntry("admin page at");
    TestHttpClient admin =
        new TestHttpClient(logEntry.replaceFirst(".* at (http://[^ ]*).*", "$1"));
    String series = "weir_concurrency_limit{rule=\"service\"}";
    makeUncontendedCalls("method");
    assertThat(admin.get("metrics").body()).doesNotContain(series);

    app.startLoad("method", 30);
    waitUntil(() -> assertThat(admin.get("metrics").body()).contains(series));

    app.stopLoad();
    waitUntil(() -> assertThat(admin.get("metrics").body()).doesNotContain(series));
  }

  private void makeUncontendedCalls(String target) throws Exception {
    for (int i = 0; i < 50; i++) {
      assertThat(app.call(target, false)).as("a call with no queue").isTrue();
    }
  }

  @ParameterizedTest
  @CsvSource({
    "inbound, /**, /pay",
    "outbound, 127.0.0.1, 127.0.0.1/pay",
    "jdbc, jdbc:h2:*, select * as pay",
    "method, *.OverloadedApp.Service.*, *.OverloadedApp.SlowService.pay"
  })
  void shedsOverloadAndAdmitsShedLastCalls(String target, String pattern, String shedLastPattern)
      throws Exception {
    loadSingleRule(
        "%s = \"%s\", concurrency { max = auto, shed-last = \"%s\" }"
            .formatted(target, pattern, shedLastPattern));
    makeUncontendedCalls(target);

    app.startLoad(target, 30);
    waitUntil(() -> assertThat(app.getRejectionCount()).isGreaterThan(100));

    for (int i = 0; i < 20; i++) {
      assertThat(app.call(target, true)).as("a call that is shed last").isTrue();
    }
  }
}
