package dev.weir.engine.jdbc;

import dev.weir.engine.context.ThreadContext;
import dev.weir.engine.plan.ActiveRule;
import dev.weir.engine.plan.CallAttributes;
import dev.weir.rule.AttributeKey;
import dev.weir.rule.match.CallPattern;
import dev.weir.rule.match.JdbcPattern;
import org.jspecify.annotations.Nullable;

/** The attributes of a statement or a connection attempt. */
public final class JdbcCallAttributes extends CallAttributes {
  private final String database;

  public JdbcCallAttributes(ThreadContext threadContext, String database) {
    super(threadContext.getInboundRequest());
    this.database = database;
  }

  @Override
  public @Nullable String getValue(AttributeKey key, ActiveRule rule) {
    return key.kind == AttributeKey.Kind.HOST ? database : super.getValue(key, rule);
  }

  @Override
  protected boolean matchesPattern(CallPattern pattern, ActiveRule rule) {
    return ((JdbcPattern) pattern).matches(database);
  }
}
