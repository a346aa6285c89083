/**
 * The immutable model of the rules file's top-level settings: monitoring, Redis and remote rules.
 * Start at {@link dev.weir.rule.settings.MonitoringSpec}.
 */
package dev.weir.rule.settings;
