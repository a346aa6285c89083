package dev.weir.method;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.example.fixture.RemoteFuture;
import com.example.fixture.method.MethodShape;
import dev.weir.harness.Jdk;
import java.io.IOException;
import java.sql.SQLException;
import java.util.concurrent.RejectedExecutionException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Tests compatible and incompatible method fallbacks. */
abstract class MethodFallbackContract extends MethodAttemptContract {
  private static final String STOCK = "com.example.fixture.method.Stock";
  private static final String RESULTS = "com.example.fixture.method.Results";

  /** Columns: method name, {@code fallback.value}, expected result. */
  private static final String VALUES =
      """
      returnVoid       | null     | null
      getBoolean       | true     | Boolean true
      getChar          | x        | Character x
      getByte          | -7       | Byte -7
      getShort         | 300      | Short 300
      getInt           | 0        | Integer 0
      getLong          | 5000000000 | Long 5000000000
      getFloat         | 0.5      | Float 0.5
      getDouble        | 2        | Double 2.0
      getInteger       | null     | null
      getString        | 007      | String 007
      getTimeUnit      | DAYS     | DAYS
      getOutcome       | HOLD     | Outcome HOLD
      getBigDecimal    | 9.90     | BigDecimal 9.90
      getBigInteger    | "123456789012345678901" | BigInteger 123456789012345678901
      getOptional      | 4        | Optional Optional[4]
      getOptionalList  | []       | Optional Optional[[]]
      getIntArray      | []       | int[] 0
      getNestedArray   | []       | Outcome[][] 0
      getList          | []       | ArrayList []
      getSet           | []       | LinkedHashSet []
      getMap           | {}       | LinkedHashMap {}
      getSortedMap     | {}       | TreeMap {}
      getThread        | null     | null
      getGeneric       | null     | null
      getIntegerAsync  | 3        | Integer 3
      getListAsync     | []       | ArrayList []
      getOptionalAsync | null     | Optional Optional.empty
      returnVoidAsync  | null     | null
      """;

  MethodFallbackContract(Jdk jdk, String... options) {
    super(jdk, options);
  }

  @Test
  void convertsFallbackValueToReturnType() throws Exception {
    var rows = VALUES.lines().map(line -> line.split(" *\\| *", -1)).toList();
    var rulesText = new StringBuilder();
    for (String[] row : rows) {
      rulesText.append(
          "rules.%s { method = %s.%1$s, fallback.value = %s }\n"
              .formatted(row[0], RESULTS, row[1]));
    }
    loadRulesText(rulesText.toString());

    for (String[] row : rows) {
      assertThat(app.describeResult(row[0])).as(row[0]).endsWith(row[2]);
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          getInt           | value = null                     | null is not a value of int
          getByte          | value = 300                      | not one of byte
          returnVoid       | value = 0                        | the only value for void is null
          getOutcome       | value = MAYBE                    | [SUCCEED, FAIL, HOLD]
          getThread        | value = 1                        | use fallback.method
          getString        | value = []                       | not an array, list, set or map
          getGeneric       | value = 1                        | a type variable
          getIntegerAsync  | value = many                     | not one of java.lang.Integer
          getString        | method = com.example.Absent.text | no class com.example.Absent
          getString        | method = $STOCK.getFallback      | no static method getFallback that takes ()
          getString        | method = java.lang.System.nanoTime | returns long where java.lang.String is
          getString        | throw = java.io.IOException      | does not declare the checked exception
          getString        | throw = java.lang.String         | is not an exception
          """)
  void incompatibleFallbackIsLoggedAndNotUsed(String method, String fallback, String reason)
      throws Exception {
    String ruleName =
        loadSingleRule(
            "method = %s.%s, fallback.%s"
                .formatted(RESULTS, method, fallback.replace("$STOCK", STOCK)));

    assertThatThrownBy(() -> app.describeResult(method)).hasMessage("no result");
    assertThatThrownBy(() -> app.describeResult(method)).hasMessage("no result");
    assertThat(
            log.awaitEntry(
                "'" + ruleName + "' has a fallback that is incompatible with " + RESULTS))
        .startsWith("[WARN]")
        .contains(reason);
  }

  @Test
  void reloadWithIncompatibleFallbackForLoadedClassIsLoggedBeforeAnyCall() throws Exception {
    String rulePrefix = "rules.invalid { method = " + RESULTS + ".getInt, fallback.value = ";
    loadRulesText(rulePrefix + "1 }");
    assertThat(app.describeResult("getInt")).isEqualTo("Integer 1");

    loadRulesText(rulePrefix + "one }");

    assertThat(log.awaitEntry("'invalid' has a fallback")).contains("not one of int");
    assertThatThrownBy(() -> app.describeResult("getInt")).hasMessage("no result");
    loadRulesText(rulePrefix + "2 }");
    assertThat(app.describeResult("getInt")).isEqualTo("Integer 2");
  }

  @Test
  void reloadAddsFallbackToInheritedInterfaceImplementation() throws Exception {
    MethodShape shape = MethodShape.INHERITED_FROM_A_BASE_WITHOUT_THE_INTERFACE;
    loadMethodRule(shape, "limit = 0/s");
    assertThat(tryCall(shape)).isFalse();

    loadMethodRule(shape, "limit = 0/s, fallback.value = null");

    assertThat(tryCall(shape)).isTrue();
    assertThat(latch.getEntryCount()).isZero();
  }

  @ParameterizedTest
  @ValueSource(strings = {"count", "countLater", "countOnThread"})
  void fallbackMethodReceivesSameArgumentsAfterRetries(String method) throws Exception {
    loadSingleRule(
        formatStockTarget(method)
            + "retry { backoff = 1ms }, fallback.method = "
            + STOCK
            + ".getFallback");

    assertThat(app.callStock(method, "fail")).isEqualTo("fallback for fail");
    assertThat(latch.getEntryCount()).isEqualTo(3);
  }

  @Test
  void fallbackMethodMayReturnStageForAsyncMethod() throws Exception {
    loadSingleRule(
        formatStockTarget("countLater")
            + "limit = 0/s, fallback.method = "
            + STOCK
            + ".getFallbackLater");

    assertThat(app.callStock("countLater", "ok")).isEqualTo("later fallback for ok");
  }

  @Test
  void fallbackMethodExceptionReachesCaller() throws Exception {
    loadSingleRule(
        formatStockTarget("count")
            + "limit = 0/s, fallback.method = "
            + STOCK
            + ".throwFromFallback");

    assertThatThrownBy(() -> app.callStock("count", "ok"))
        .isExactlyInstanceOf(IOException.class)
        .hasMessage("no fallback for ok");
  }

  @Test
  void fallbackMethodIsNotRejectedByItsOwnRule() throws Exception {
    loadSingleRule(
        "method = [%s.count, %1$s.getFallback], limit = 0/s, fallback.method = %1$s.getFallback"
            .formatted(STOCK));

    assertThat(app.callStock("count", "ok")).isEqualTo("fallback for ok");
  }

  @Test
  void throwsConfiguredExceptionWithRejectionAsCause() throws Exception {
    String ruleName =
        loadSingleRule(
            formatStockTarget("count") + "limit = 0/s, fallback.throw = " + STOCK + ".Busy");

    assertThatThrownBy(() -> app.callStock("count", "ok"))
        .hasToString(
            STOCK + "$Busy: rule '" + ruleName + "' failed the call with its fallback exception")
        .hasCauseInstanceOf(RejectedExecutionException.class);
  }

  @Test
  void stageFailsWithConfiguredCheckedException() throws Exception {
    loadSingleRule(
        formatStockTarget("countLater") + "limit = 0/s, fallback.throw = java.sql.SQLException");

    RemoteFuture pending = app.callStockAsync("countLater", "ok");

    assertThatThrownBy(pending::join).isInstanceOf(SQLException.class);
  }
}
