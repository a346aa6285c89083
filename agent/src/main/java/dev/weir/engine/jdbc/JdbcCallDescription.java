package dev.weir.engine.jdbc;

import dev.weir.engine.plan.CallDescription;
import dev.weir.rule.Rule;
import dev.weir.rule.TargetType;
import dev.weir.rule.index.JdbcRuleIndex;
import dev.weir.rule.match.CallMatcher;
import dev.weir.rule.match.JdbcPattern;
import dev.weir.rule.match.SqlNormalizer;
import org.jspecify.annotations.Nullable;

/** A statement execution or a connection acquisition. */
final class JdbcCallDescription implements CallDescription {
  private final String database;
  private final @Nullable String sql;
  private final boolean connect;

  /** Throws {@link IllegalArgumentException} with a usage hint if the arguments are invalid. */
  JdbcCallDescription(String url, @Nullable String sql, boolean connect) {
    this.database = JdbcPattern.toDatabaseLabel(url);
    this.sql = sql;
    this.connect = connect;
    if (!url.regionMatches(true, 0, "jdbc:", 0, "jdbc:".length())) {
      throw new IllegalArgumentException(
          "write the call as a URL, such as jdbc:postgresql://db/orders, and its text after --sql");
    }
    if (connect && sql != null) {
      throw new IllegalArgumentException("give --sql or --connect, not both");
    }
  }

  @Override
  public TargetType getTarget() {
    return JdbcTarget.INSTANCE;
  }

  @Override
  public boolean isMatchedBy(Rule rule) {
    JdbcRuleIndex<Rule> index = new JdbcRuleIndex<>();
    index.add(rule.selector, rule);
    return !(connect ? index.findForConnect(database) : index.findForStatement(database, sql))
        .isEmpty();
  }

  @Override
  public boolean isSelectedBy(CallMatcher matcher) {
    return matcher.matches(database, sql);
  }

  @Override
  public @Nullable String describeNearMiss(Rule rule) {
    if (rule.selector.patterns.stream()
        .noneMatch(pattern -> ((JdbcPattern) pattern).matches(database))) {
      return null;
    }
    if (rule.selector.onConnect != connect) {
      return connect ? "it guards statements" : "it guards getting a connection; see --connect";
    }
    return sql == null
        ? "it depends on the statement; give one with --sql"
        : "its sql does not match";
  }

  @Override
  public String toString() {
    return database
        + (connect ? " (connect)" : sql == null ? "" : " " + SqlNormalizer.normalize(sql));
  }
}
