package dev.weir.adapter.jdbc;

import dev.weir.engine.jdbc.JdbcTarget;
import dev.weir.engine.plan.ActiveRuleSet;
import dev.weir.engine.plan.GuardChain;
import java.lang.ref.WeakReference;
import java.util.concurrent.atomic.AtomicReferenceArray;
import org.jspecify.annotations.Nullable;

/**
 * Caches the guard chains of one database's statements for one version of the rules. Applications
 * reuse the same string, so SQL is compared by identity, which takes constant time.
 */
final class GuardChainCache {
  private static final int SLOT_COUNT = 2048;

  final ActiveRuleSet rules;
  private final String databaseName;
  private final GuardChain defaultGuardChain;
  private final AtomicReferenceArray<@Nullable CacheEntry> entries;

  /** Weak, because the SQL may be large or contain user data. */
  private static final class CacheEntry extends WeakReference<String> {
    final GuardChain guardChain;

    CacheEntry(String sql, GuardChain guardChain) {
      super(sql);
      this.guardChain = guardChain;
    }
  }

  GuardChainCache(ActiveRuleSet rules, String databaseName) {
    this.rules = rules;
    this.databaseName = databaseName;
    defaultGuardChain = JdbcTarget.matchStatement(rules, databaseName, null);
    entries = new AtomicReferenceArray<>(rules.readsSql() ? SLOT_COUNT : 0);
  }

  GuardChain getGuardChain(@Nullable String sql) {
    if (sql == null || !rules.readsSql()) {
      return defaultGuardChain;
    }
    int index = System.identityHashCode(sql) & (SLOT_COUNT - 1);
    CacheEntry entry = entries.get(index);
    if (entry == null || entry.get() != sql) {
      entry = new CacheEntry(sql, JdbcTarget.matchStatement(rules, databaseName, sql));
      entries.lazySet(index, entry);
    }
    return entry.guardChain;
  }
}
