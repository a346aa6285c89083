/** Formats rules as canonical HOCON. Start at {@link dev.weir.rule.format.RuleFormatter}. */
package dev.weir.rule.format;
