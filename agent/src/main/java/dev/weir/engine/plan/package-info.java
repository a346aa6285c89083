/**
 * Resolves a call to its guard chain: the guards and execution policies of the matching rules, in
 * order. Start at {@link dev.weir.engine.plan.ActiveRuleSet}.
 */
package dev.weir.engine.plan;
