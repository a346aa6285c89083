/**
 * Validates a parsed HOCON document and converts it to rules and settings. Start at {@link
 * dev.weir.config.reader.RuleSetReader}.
 */
package dev.weir.config.reader;
