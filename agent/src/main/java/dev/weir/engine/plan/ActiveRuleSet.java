package dev.weir.engine.plan;

import dev.weir.rule.AttributeKey;
import dev.weir.rule.EnforcementMode;
import dev.weir.rule.Rule;
import dev.weir.rule.RuleSelector;
import dev.weir.rule.RuleSet;
import dev.weir.rule.index.RuleIndex;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** One version of the rules file, indexed to find a call's guard chain. Immutable. */
public final class ActiveRuleSet {
  public final RuleSet ruleSet;
  public final Map<String, ActiveRule> rulesByName;

  /** Null unless traffic discovery is on. */
  public final @Nullable DiscoveryRules discovery;

  /** Has only the types that have rules. Lookups compare by identity, and allocate nothing. */
  private final IdentityHashMap<GuardedTarget, RuleIndex<ActiveRule>> indexesByTarget =
      new IdentityHashMap<>();

  private boolean guardsStatements;
  private boolean guardsConnects;
  private boolean readsSql;
  private boolean retriesStatements;
  private boolean tracksWrites;
  private boolean cancelsStatements;

  private volatile @Nullable Set<AttributeKey> inboundKeys;

  public ActiveRuleSet(
      RuleSet ruleSet, Map<String, ActiveRule> rulesByName, @Nullable DiscoveryRules discovery) {
    this.discovery = discovery;
    guardsStatements = discovery != null;
    this.ruleSet = ruleSet;
    this.rulesByName = rulesByName;
    for (ActiveRule rule : rulesByName.values()) {
      if (rule.mode != EnforcementMode.OFF) {
        addRule(rule, rule.rule.selector);
      }
    }
  }

  private void addRule(ActiveRule rule, RuleSelector selector) {
    cancelsStatements |= rule.rule.cancelsStatements();
    tracksWrites |= rule.rule.tracksWrites();
    GuardedTarget target = GuardedTarget.of(selector);
    RuleIndex<ActiveRule> index = indexesByTarget.get(target);
    if (index == null) {
      index = target.createIndex();
      indexesByTarget.put(target, index);
    }
    index.add(selector, rule);
    guardsStatements |= target.executesSql() && !selector.onConnect;
    guardsConnects |= selector.onConnect;
    readsSql |= rule.rule.readsSql();
    retriesStatements |= rule.rule.retriesStatements();
  }

  /** Returns the index that {@code target} created, or null if it has no rule that is on. */
  public @Nullable RuleIndex<ActiveRule> getIndex(GuardedTarget target) {
    return indexesByTarget.get(target);
  }

  /** Returns the keys that rules on nested calls read from the inbound request. */
  public Set<AttributeKey> getInboundKeys() {
    Set<AttributeKey> keys = inboundKeys;
    if (keys == null) {
      keys = new HashSet<>();
      for (Rule rule : ruleSet.rules) {
        for (AttributeKey key : rule.listKeys()) {
          if (key.readsInboundRequest(rule.selector.target)) {
            keys.add(key);
          }
        }
      }
      inboundKeys = keys;
    }
    return keys;
  }

  public boolean guardsStatements() {
    return guardsStatements;
  }

  public boolean guardsConnects() {
    return guardsConnects;
  }

  public boolean readsSql() {
    return readsSql;
  }

  public boolean retriesStatements() {
    return retriesStatements;
  }

  public boolean cancelsStatements() {
    return cancelsStatements;
  }

  /** Whether any rule must know what requests, methods and transactions have written. */
  public boolean tracksWrites() {
    return tracksWrites;
  }

  /** Whether a prepared statement's SQL may be needed, to match it or to classify it. */
  public boolean needsSql() {
    return readsSql || retriesStatements || tracksWrites;
  }
}
