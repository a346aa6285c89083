package dev.weir.method;

import static dev.weir.harness.Awaits.waitUntil;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.entry;

import com.example.fixture.RemoteFuture;
import com.example.fixture.method.MethodShape;
import com.example.fixture.method.Outcome;
import dev.weir.harness.Jdk;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Runs the method contract on every JDK, weaving classes as they load and afterwards. */
class MethodsIT {
  @Nested
  class OnJdk8 extends MethodFallbackContract {
    OnJdk8() {
      super(Jdk.JDK_8);
    }
  }

  @Nested
  class AlreadyLoadedOnJdk17 extends MethodFallbackContract {
    AlreadyLoadedOnJdk17() {
      super(Jdk.JDK_17);
    }

    @BeforeEach
    void loadAllClasses() throws Exception {
      loadSingleRule("method = com.example.Absent.method, limit = 0/s");
      for (MethodShape shape : MethodShape.values()) {
        app.callShape(shape);
      }
      app.placeOrder("ann", Outcome.SUCCEED);
      app.callStock("count", "ok");
      latch.reset();
    }

    @ParameterizedTest
    @ValueSource(strings = {"count", "countLater"})
    void tenThousandTimedOutCallsLeakNoThreadOrPermit(String method) throws Exception {
      String rulePrefix = "rules { " + method + " { " + formatStockTarget(method);
      loadRulesText(
          rulePrefix
              + """
              timeout = 1ms, retry { attempts = 2, backoff = 0, budget = 100%, idempotent = true }
              concurrency = 16, fallback.value = substitute } }\
              """);

      assertThat(app.callStockConcurrently(method, "hang", 10_000))
          .containsExactly(entry("substitute", 10_000));

      assertThat(latch.getEntryCount()).isGreaterThan(10_000);
      int maxThreadCount = 30 + Runtime.getRuntime().availableProcessors();
      waitUntil(() -> assertThat(app.getThreadNames()).hasSizeLessThan(maxThreadCount));
      // In-flight calls stay counted across a reload, so one leaked permit would exhaust this
      // limit.
      loadRulesText(rulePrefix + "concurrency = 1 } }");
      assertThat(app.callStock(method, "ok")).isEqualTo("counted");
    }
  }

  @Nested
  class OnJdk25 extends MethodFallbackContract {
    OnJdk25() {
      super(
          Jdk.JDK_25,
          "-Djdk.virtualThreadScheduler.parallelism=1",
          "-Djdk.virtualThreadScheduler.maxPoolSize=1");
    }

    @Test
    void waitingVirtualThreadsDoNotPinCarrier() throws Exception {
      loadSingleRule(PLACE_TARGET + "concurrency { max = 1, wait = forever, per = arg.0 }");
      List<RemoteFuture> calls =
          new ArrayList<>(List.of(app.placeOrderOnVirtualThread("ann", Outcome.HOLD)));
      awaitEntryCount(1);
      while (calls.size() < 50) {
        calls.add(app.placeOrderOnVirtualThread("ann", Outcome.SUCCEED));
      }

      assertThat(app.placeOrderOnVirtualThread("bob", Outcome.SUCCEED).join())
          .isEqualTo("placed for bob");
      assertThat(latch.getEntryCount()).isEqualTo(2);
      latch.releaseAll();

      assertThat(calls).map(RemoteFuture::join).containsOnly("placed for ann");
    }
  }
}
