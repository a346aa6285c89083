/**
 * Each rule's counters, their snapshots, and the periodic summary log. Start at {@link
 * dev.weir.engine.metrics.RuleMetrics}.
 */
package dev.weir.engine.metrics;
