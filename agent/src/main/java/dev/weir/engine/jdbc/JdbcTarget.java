package dev.weir.engine.jdbc;

import dev.weir.engine.plan.ActiveRule;
import dev.weir.engine.plan.ActiveRuleSet;
import dev.weir.engine.plan.CallDescription;
import dev.weir.engine.plan.GuardChain;
import dev.weir.engine.plan.GuardedTarget;
import dev.weir.engine.plan.OutcomeClassifier;
import dev.weir.engine.plan.PriorityResolver;
import dev.weir.guard.CallOutcome;
import dev.weir.rule.RuleSelector;
import dev.weir.rule.index.JdbcRuleIndex;
import dev.weir.rule.index.RuleIndex;
import dev.weir.rule.match.CallPattern;
import dev.weir.rule.match.JdbcPattern;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The {@code jdbc} target type: statements and connection attempts. It is loaded on every JVM, so
 * it must not refer to {@code java.sql}.
 */
public final class JdbcTarget extends GuardedTarget {
  public static final JdbcTarget INSTANCE = new JdbcTarget();

  private JdbcTarget() {
    super("jdbc", Role.CLIENT);
  }

  /** If {@code sql} is null, only rules without {@code sql} match. */
  public static GuardChain matchStatement(
      ActiveRuleSet rules, String database, @Nullable String sql) {
    JdbcRuleIndex<ActiveRule> index = (JdbcRuleIndex<ActiveRule>) rules.getIndex(INSTANCE);
    GuardChain chain =
        index == null
            ? GuardChain.EMPTY
            : createChain(index.findForStatement(database, sql), database, sql);
    return rules.discovery == null
        ? chain
        : rules.discovery.addAddressRule(chain, INSTANCE, database);
  }

  public static GuardChain matchConnect(ActiveRuleSet rules, String database) {
    JdbcRuleIndex<ActiveRule> index = (JdbcRuleIndex<ActiveRule>) rules.getIndex(INSTANCE);
    return index == null
        ? GuardChain.EMPTY
        : createChain(index.findForConnect(database), database, null);
  }

  private static GuardChain createChain(
      List<ActiveRule> matchedRules, String database, @Nullable String sql) {
    GuardChain chain = GuardChain.EMPTY;
    for (int i = 0; i < matchedRules.size(); i++) {
      ActiveRule rule = matchedRules.get(i);
      PriorityResolver resolver = rule.priorityResolver;
      if (resolver != null) {
        rule =
            resolver.resolveRule(
                resolver.shedFirst.matches(database, sql),
                resolver.shedLast.matches(database, sql));
      }
      chain = addRule(chain, rule);
    }
    return chain;
  }

  @Override
  public CallPattern parsePattern(String text) {
    return new JdbcPattern(text);
  }

  @Override
  public CallDescription parseCall(String url) {
    return parseCall(url, null, false);
  }

  /** As {@link #parseCall(String)}, with the options {@code --sql} and {@code --connect}. */
  public static CallDescription parseCall(String url, @Nullable String sql, boolean isConnect) {
    return new JdbcCallDescription(url, sql, isConnect);
  }

  @Override
  public boolean executesSql() {
    return true;
  }

  @Override
  public String describeUnsupportedFallback() {
    return "does nothing on jdbc rules, since Weir does not generate query results; put it on a"
        + " method rule for the code that runs the query";
  }

  @Override
  public boolean supportsDiscovery() {
    return true;
  }

  @Override
  protected <V> RuleIndex<V> createIndex() {
    return new JdbcRuleIndex<>();
  }

  @Override
  protected CallOutcome classifyException(List<Throwable> causes, RuleSelector selector) {
    return SqlExceptionClassifier.classify(causes, selector.onConnect);
  }

  @Override
  protected boolean isCallerError(Throwable thrown, RuleSelector selector) {
    return selector.onConnect && isLoginFailure(thrown);
  }

  @Override
  public boolean isLoginFailure(Throwable thrown) {
    return OutcomeClassifier.hasCause(thrown, "java.sql.SQLException")
        && SqlExceptionClassifier.isLoginFailure(thrown);
  }
}
