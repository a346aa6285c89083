/** Finds the rules that match a call. Start at {@link dev.weir.rule.index.RuleIndex}. */
package dev.weir.rule.index;
