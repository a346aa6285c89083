/**
 * Formats and parses values in rules file syntax. Start at {@link dev.weir.rule.text.TextFormat}.
 */
package dev.weir.rule.text;
