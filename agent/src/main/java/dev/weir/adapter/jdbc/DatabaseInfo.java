package dev.weir.adapter.jdbc;

import dev.weir.engine.plan.ActiveRuleSet;
import dev.weir.engine.plan.GuardChain;
import org.jspecify.annotations.Nullable;

/** State shared by all connections to one database. */
final class DatabaseInfo {
  final String name;

  /**
   * Set once the driver has rejected a network timeout. Some pools validate the connection after
   * such an error.
   */
  volatile boolean lacksNetworkTimeout;

  private volatile @Nullable GuardChainCache guardChainCache;

  DatabaseInfo(String name) {
    this.name = name;
  }

  GuardChain getGuardChain(ActiveRuleSet rules, @Nullable String sql) {
    GuardChainCache cache = guardChainCache;
    if (cache == null || cache.rules != rules) {
      cache = new GuardChainCache(rules, name);
      guardChainCache = cache;
    }
    return cache.getGuardChain(sql);
  }
}
