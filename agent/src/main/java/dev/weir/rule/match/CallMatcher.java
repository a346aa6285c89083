package dev.weir.rule.match;

import dev.weir.rule.value.ValueObject;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Matches a subset of a rule's calls, with patterns of the rule's target type. */
public final class CallMatcher extends ValueObject {
  public static final CallMatcher NONE = new CallMatcher(Collections.emptyList(), null);

  public final List<CallPattern> patterns;

  /** For {@code jdbc} rules: statements that match on any database. */
  public final @Nullable GlobSet sqlPatterns;

  private final HttpPatterns routes;

  public CallMatcher(List<CallPattern> patterns, @Nullable GlobSet sqlPatterns) {
    this.patterns = patterns;
    this.sqlPatterns = sqlPatterns;
    boolean isHttp = !patterns.isEmpty() && patterns.get(0) instanceof HttpPattern;
    routes = isHttp ? new HttpPatterns(patterns) : HttpPatterns.NONE;
  }

  public boolean isEmpty() {
    return patterns.isEmpty() && sqlPatterns == null;
  }

  public boolean matches(HttpRoute route) {
    return routes.matches(route);
  }

  public boolean matches(String database, @Nullable String rawSql) {
    for (int i = 0; i < patterns.size(); i++) {
      if (((JdbcPattern) patterns.get(i)).matches(database)) {
        return true;
      }
    }
    return sqlPatterns != null
        && rawSql != null
        && sqlPatterns.matches(
            SqlNormalizer.normalize(rawSql, SqlNormalizer.getRequiredPrefixLength(sqlPatterns)));
  }

  public boolean matches(Collection<MethodSignature> signatures) {
    for (CallPattern pattern : patterns) {
      for (MethodSignature signature : signatures) {
        if (((MethodPattern) pattern).matches(signature)) {
          return true;
        }
      }
    }
    return false;
  }

  /** Returns the call patterns and then the SQL patterns, as a rules file lists them. */
  public List<Object> listPatterns() {
    List<Object> items = new ArrayList<>(patterns);
    if (sqlPatterns != null) {
      items.addAll(sqlPatterns.patterns);
    }
    return items;
  }

  @Override
  protected List<?> listValues() {
    return Arrays.asList(patterns, sqlPatterns);
  }
}
