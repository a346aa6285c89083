package dev.weir.rule.index;

import dev.weir.rule.RuleSelector;
import dev.weir.rule.match.CallPattern;
import dev.weir.rule.match.Glob;
import dev.weir.rule.match.GlobTrie;
import dev.weir.rule.match.JdbcPattern;
import dev.weir.rule.match.SqlNormalizer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** The connect or the statement rules of a {@link JdbcRuleIndex}. */
final class DatabaseIndex<V> {
  private final GlobTrie<DatabaseRules<V>> databases = new GlobTrie<>();
  private final Map<String, DatabaseRules<V>> databasesByPattern = new HashMap<>();
  private int ruleCount;

  /** The maximum number of leading characters of a statement that any pattern examines. */
  private int sqlPrefixLength;

  /** The rules that share one URL pattern. */
  private static final class DatabaseRules<V> {
    final List<RuleEntry<V>> anyStatementRules = new ArrayList<>(1);
    @Nullable GlobTrie<RuleEntry<V>> rulesBySql;
  }

  private static final class RuleEntry<V> implements Comparable<RuleEntry<V>> {
    final int index;
    final List<CallPattern> exclusions;

    /** The preallocated result for a lookup that matches only this rule. */
    final List<V> singletonValue;

    RuleEntry(int index, List<CallPattern> exclusions, V value) {
      this.index = index;
      this.exclusions = exclusions;
      this.singletonValue = Collections.singletonList(value);
    }

    boolean excludes(String database) {
      for (int i = 0; i < exclusions.size(); i++) {
        if (((JdbcPattern) exclusions.get(i)).matches(database)) {
          return true;
        }
      }
      return false;
    }

    @Override
    public int compareTo(RuleEntry<V> other) {
      return Integer.compare(index, other.index);
    }
  }

  void add(RuleSelector selector, V value) {
    RuleEntry<V> rule = new RuleEntry<>(ruleCount++, selector.exclusions, value);
    for (CallPattern pattern : selector.patterns) {
      DatabaseRules<V> database = databasesByPattern.get(pattern.toString());
      if (database == null) {
        database = new DatabaseRules<>();
        databasesByPattern.put(pattern.toString(), database);
        databases.add(Glob.compileText(pattern.toString()), database);
      }
      if (selector.sqlPatterns == null) {
        database.anyStatementRules.add(rule);
        continue;
      }
      if (database.rulesBySql == null) {
        database.rulesBySql = new GlobTrie<>();
      }
      for (String statement : selector.sqlPatterns.patterns) {
        database.rulesBySql.add(Glob.compileText(statement), rule);
      }
      sqlPrefixLength =
          Math.max(sqlPrefixLength, SqlNormalizer.getRequiredPrefixLength(selector.sqlPatterns));
    }
  }

  List<V> find(String url, @Nullable String rawSql) {
    List<DatabaseRules<V>> candidates = databases.find(url);
    List<RuleEntry<V>> matches = Collections.emptyList();
    String sql = null;
    for (int i = 0; i < candidates.size(); i++) {
      DatabaseRules<V> database = candidates.get(i);
      matches = concat(matches, database.anyStatementRules);
      if (database.rulesBySql != null && rawSql != null) {
        sql = sql == null ? SqlNormalizer.normalize(rawSql, sqlPrefixLength) : sql;
        matches = concat(matches, database.rulesBySql.find(sql));
      }
    }
    if (matches.isEmpty()) {
      return Collections.emptyList();
    }
    if (matches.size() == 1) {
      return matches.get(0).excludes(url) ? Collections.emptyList() : matches.get(0).singletonValue;
    }
    List<V> values = new ArrayList<>(matches.size());
    for (RuleEntry<V> rule : new TreeSet<>(matches)) {
      if (!rule.excludes(url)) {
        values.add(rule.singletonValue.get(0));
      }
    }
    return Collections.unmodifiableList(values);
  }

  /** Modifies neither list, and copies only if both are non-empty. */
  private static <T> List<T> concat(List<T> first, List<T> second) {
    if (first.isEmpty() || second.isEmpty()) {
      return first.isEmpty() ? second : first;
    }
    List<T> combined = new ArrayList<>(first);
    combined.addAll(second);
    return combined;
  }
}
