package dev.weir.adapter.jdbc;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.engine.Engine;
import dev.weir.testing.ManualClock;
import dev.weir.testing.TestRules;
import dev.weir.time.AgentScheduler;
import dev.weir.weave.MethodAdvice;
import java.util.List;
import org.junit.jupiter.api.Test;

class JdbcModuleTest {
  private final JdbcModule module =
      new JdbcModule(new Engine(new ManualClock(), new AgentScheduler()));

  @Test
  void eachRuleAddsOnlyRequiredPointcuts() {
    assertThat(addRuleAndGetNewAdvice("on = connect, retry = 3"))
        .hasAtLeastOneElementOfType(GetConnectionAdvice.class)
        .doesNotHaveAnyElementsOfTypes(
            StatementExecuteAdvice.class,
            PrepareStatementAdvice.class,
            StreamParameterAdvice.class);
    assertThat(addRuleAndGetNewAdvice("limit = 1/s"))
        .hasAtLeastOneElementOfType(StatementExecuteAdvice.class)
        .hasAtLeastOneElementOfType(PrepareStatementAdvice.class)
        .hasAtLeastOneElementOfType(TransactionEndAdvice.class)
        .doesNotHaveAnyElementsOfTypes(
            GetConnectionAdvice.class,
            StreamParameterAdvice.class,
            AddBatchAdvice.class,
            JdbcInterruptMaskAdvice.class);
    assertThat(addRuleAndGetNewAdvice("sql = \"select*\", limit = 1/s")).isEmpty();
    assertThat(addRuleAndGetNewAdvice("timeout = 1s"))
        .isNotEmpty()
        .hasOnlyElementsOfType(StatementExecuteAdvice.class);
    assertThat(addRuleAndGetNewAdvice("retry = 3"))
        .singleElement()
        .isInstanceOf(StreamParameterAdvice.class);
    assertThat(addRuleAndGetNewAdvice("retry = 3")).isEmpty();
  }

  private List<MethodAdvice> addRuleAndGetNewAdvice(String settings) {
    String rulesText = "rules { only { jdbc = \"*\", " + settings + " } }";
    return module.addPointcutsForRule(TestRules.parseFile(rulesText).rules.get(0)).stream()
        .map(pointcut -> pointcut.adviceSupplier.get())
        .toList();
  }
}
