/** The immutable model of validated rules. Start at {@link dev.weir.rule.RuleSet}. */
package dev.weir.rule;
