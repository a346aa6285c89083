package dev.weir.rule.index;

import dev.weir.rule.RuleSelector;
import dev.weir.rule.match.JdbcPattern;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Indexes JDBC rules. Lookups return them in insertion order. */
public final class JdbcRuleIndex<V> implements RuleIndex<V> {
  private final DatabaseIndex<V> connectRules = new DatabaseIndex<>();
  private final DatabaseIndex<V> statementRules = new DatabaseIndex<>();

  @Override
  public void add(RuleSelector selector, V value) {
    (selector.onConnect ? connectRules : statementRules).add(selector, value);
  }

  /** {@code database} is a label from {@link JdbcPattern#toDatabaseLabel}. */
  public List<V> findForConnect(String database) {
    return connectRules.find(database, null);
  }

  /** If {@code rawSql} is null, only rules without {@code sql} match. */
  public List<V> findForStatement(String database, @Nullable String rawSql) {
    return statementRules.find(database, rawSql);
  }
}
