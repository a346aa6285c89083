package dev.weir.method;

import static dev.weir.harness.LoadGenerator.countAdmitted;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.example.fixture.RemoteFuture;
import com.example.fixture.method.MethodCaller;
import com.example.fixture.method.MethodShape;
import com.example.fixture.method.Methods;
import com.example.fixture.method.Outcome;
import dev.weir.harness.ForkedApp;
import dev.weir.harness.Jdk;
import dev.weir.harness.SharedAppSuite;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.RejectedExecutionException;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Tests admission by method rules. */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
abstract class MethodContract extends SharedAppSuite<Methods> {
  static final String PLACE_TARGET = "method = com.example.fixture.method.Orders.place\n";
  private static final String PLACE_LATER_TARGET =
      "method = com.example.fixture.method.Orders.placeLater\n";

  private final List<String> options;

  MethodContract(Jdk jdk, String... options) {
    super(jdk, Methods.class);
    this.options = List.of(options);
  }

  @Override
  protected List<String> getJvmArguments(Path directory) {
    return ForkedApp.buildArguments(options, MethodCaller.class);
  }

  // Runs first, before the shapes' classes are loaded.
  @Order(1)
  @ParameterizedTest
  @EnumSource
  void admitsExactlyTheLimitUnderConcurrentLoad(MethodShape shape) throws Exception {
    loadMethodRule(shape, "limit = 50/day");

    assertThat(countAdmitted(150, () -> tryCall(shape))).isEqualTo(50);
    assertThat(latch.getEntryCount()).isEqualTo(50);
  }

  @ParameterizedTest
  @EnumSource(names = {"RECURSION", "OVERRIDE_CALLING_SUPER", "JDK_PROXY", "GENERIC_INTERFACE"})
  void reentrantCallDoesNotWaitForItsOwnPermit(MethodShape shape) throws Exception {
    loadMethodRule(shape, "concurrency { max = 1, wait = 5s }");

    assertThat(countAdmitted(20, () -> tryCall(shape))).isEqualTo(20);
  }

  @Test
  void overloadsShareTheirRule() throws Exception {
    loadMethodRule(MethodShape.OVERLOAD_WITH_NUMBER, "limit = 1/day");

    assertThat(tryCall(MethodShape.OVERLOAD_WITH_STRING)).isTrue();
    assertThat(tryCall(MethodShape.OVERLOAD_WITH_NUMBER)).isFalse();
  }

  @Test
  void patternWithParameterTypesDoesNotMatchOtherOverloads() throws Exception {
    loadMethodRule(MethodShape.OVERLOAD_WITH_STRING, "limit = 0/s");

    assertThat(tryCall(MethodShape.OVERLOAD_WITH_STRING)).isFalse();
    assertThat(tryCall(MethodShape.OVERLOAD_WITH_NUMBER)).isTrue();
  }

  @Test
  void interfaceRuleDoesNotMatchBaseClassWithoutInterface() throws Exception {
    loadMethodRule(MethodShape.INHERITED_FROM_A_BASE_WITHOUT_THE_INTERFACE, "limit = 0/s");

    assertThat(tryCall(MethodShape.INHERITED_FROM_A_BASE_WITHOUT_THE_INTERFACE)).isFalse();
    assertThat(tryCall(MethodShape.BASE_WITHOUT_THE_INTERFACE)).isTrue();
  }

  @Test
  void rejectionMessageContainsRuleNameAndLimits() throws Exception {
    String ruleName = loadSingleRule(PLACE_TARGET + "concurrency = 1");
    var holder = startBlockedCall(() -> app.placeOrder("ann", Outcome.HOLD));

    assertThatThrownBy(() -> app.placeOrder("bob", Outcome.SUCCEED))
        .isInstanceOf(RejectedExecutionException.class)
        .hasMessageStartingWith("rule '" + ruleName + "' rejected the call: ")
        .hasMessageContaining("1 of 1");
    latch.releaseAll();

    assertThat(holder.get()).isEqualTo("placed for ann");
    assertThat(app.placeOrder("bob", Outcome.SUCCEED)).isEqualTo("placed for bob");
  }

  @Test
  void exceptionReachesCallerAndOpensBreaker() throws Exception {
    loadSingleRule(
        PLACE_TARGET + "breaker { consecutive-failures = 1, open-for = 1h, max-open-for = 1h }");

    assertThatThrownBy(() -> app.placeOrder("ann", Outcome.FAIL))
        .isInstanceOf(IOException.class)
        .hasMessage("out of stock");
    assertThatThrownBy(() -> app.placeOrder("ann", Outcome.SUCCEED))
        .isInstanceOf(RejectedExecutionException.class);
  }

  @Test
  void limitsPerArgumentValue() throws Exception {
    loadSingleRule(PLACE_TARGET + "limit { rate = 1/day, per = arg.0 }");

    assertThat(app.placeOrder("ann", Outcome.SUCCEED)).isEqualTo("placed for ann");
    assertThat(app.placeOrder("bob", Outcome.SUCCEED)).isEqualTo("placed for bob");
    assertThatThrownBy(() -> app.placeOrder("ann", Outcome.SUCCEED))
        .isInstanceOf(RejectedExecutionException.class);
  }

  @Test
  void stageHoldsPermitUntilCompletionAndRejectionReturnsFailedStage() throws Exception {
    loadSingleRule(PLACE_LATER_TARGET + "concurrency = 1");
    RemoteFuture holder = app.placeOrderAsync(Outcome.HOLD);

    RemoteFuture rejected = app.placeOrderAsync(Outcome.SUCCEED);
    latch.releaseAll();

    assertThatThrownBy(rejected::join).isInstanceOf(RejectedExecutionException.class);
    assertThat(holder.join()).isEqualTo("placed");
    assertThat(app.placeOrderAsync(Outcome.SUCCEED).join()).isEqualTo("placed");
  }

  @Test
  void failedStageOpensBreaker() throws Exception {
    loadSingleRule(
        PLACE_LATER_TARGET
            + "breaker { consecutive-failures = 1, open-for = 1h, max-open-for = 1h }");

    assertThatThrownBy(app.placeOrderAsync(Outcome.FAIL)::join).hasMessage("out of stock");
    assertThatThrownBy(app.placeOrderAsync(Outcome.SUCCEED)::join)
        .isInstanceOf(RejectedExecutionException.class);
  }

  @Test
  void waitingForPermitDoesNotBlockAsyncCaller() throws Exception {
    loadSingleRule(PLACE_LATER_TARGET + "concurrency { max = 1, wait = forever }");
    RemoteFuture holder = app.placeOrderAsync(Outcome.HOLD);

    RemoteFuture waiter = app.placeOrderAsync(Outcome.SUCCEED);

    assertThat(waiter.isDone()).isFalse();
    assertThat(latch.getEntryCount()).isEqualTo(1);
    latch.releaseAll();
    assertThat(List.of(holder, waiter)).map(RemoteFuture::join).containsOnly("placed");
  }

  @Test
  void unknownMethodWarningListsDeclaredMethods() throws Exception {
    loadSingleRule("method = com.example.fixture.method.Orders.plaice, limit = 0/s");

    assertThat(app.placeOrder("ann", Outcome.SUCCEED)).isEqualTo("placed for ann");
    assertThat(log.awaitEntry("plaice")).startsWith("[WARN]").contains("placeLater");
  }

  void loadMethodRule(MethodShape shape, String settings) throws Exception {
    loadSingleRule("method = \"" + shape.getPattern() + "\"\n" + settings);
  }

  boolean tryCall(MethodShape shape) throws IOException {
    try {
      app.callShape(shape);
      return true;
    } catch (RejectedExecutionException e) {
      return false;
    }
  }
}
