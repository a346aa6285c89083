package dev.weir.rule;

import dev.weir.rule.match.CallPattern;
import dev.weir.rule.match.Glob;
import dev.weir.rule.match.GlobSet;
import dev.weir.rule.match.HttpPattern;
import dev.weir.rule.match.JdbcPattern;
import dev.weir.rule.match.MethodPattern;
import dev.weir.rule.match.SqlNormalizer;
import dev.weir.rule.value.ValueObject;
import java.util.Arrays;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Selects the calls that a rule applies to. */
public final class RuleSelector extends ValueObject {
  public final TargetType target;

  /**
   * {@link HttpPattern}, {@link JdbcPattern} or {@link MethodPattern} instances, depending on
   * {@code target}.
   */
  public final List<CallPattern> patterns;

  public final List<CallPattern> exclusions;

  /** For {@code jdbc}: {@code on = connect}. */
  public final boolean onConnect;

  /**
   * For {@code jdbc}: the result of {@link SqlNormalizer#compilePatterns}, or null to match all
   * statements.
   */
  public final @Nullable GlobSet sqlPatterns;

  public final @Nullable Condition when;
  public final @Nullable Condition unless;

  public RuleSelector(
      TargetType target,
      List<CallPattern> patterns,
      List<CallPattern> exclusions,
      boolean onConnect,
      @Nullable GlobSet sqlPatterns,
      @Nullable Condition when,
      @Nullable Condition unless) {
    this.target = target;
    this.patterns = patterns;
    this.exclusions = exclusions;
    this.onConnect = onConnect;
    this.sqlPatterns = sqlPatterns;
    this.when = when;
    this.unless = unless;
  }

  /**
   * Returns the number of literal characters in the longest pattern that satisfies {@code
   * matchesCall}, plus that of the shortest {@code sql} pattern.
   */
  public int computeSpecificity(Predicate<CallPattern> matchesCall) {
    int maxPatternLiterals = 0;
    for (CallPattern pattern : patterns) {
      if (patterns.size() == 1 || matchesCall.test(pattern)) {
        maxPatternLiterals =
            Math.max(maxPatternLiterals, Glob.countLiteralCharacters(pattern.toString()));
      }
    }
    if (sqlPatterns == null) {
      return maxPatternLiterals;
    }
    int minSqlLiterals = Integer.MAX_VALUE;
    for (String statement : sqlPatterns.patterns) {
      minSqlLiterals = Math.min(minSqlLiterals, Glob.countLiteralCharacters(statement));
    }
    return maxPatternLiterals + minSqlLiterals;
  }

  @Override
  protected List<?> listValues() {
    return Arrays.asList(target, patterns, exclusions, onConnect, sqlPatterns, when, unless);
  }
}
