/**
 * Loads the rules file and reloads it when it changes. Start at {@link dev.weir.config.RulesFile}.
 */
package dev.weir.config;
