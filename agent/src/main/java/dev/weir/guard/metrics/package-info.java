/**
 * A guard that counts and times admitted calls, and never rejects. Start at {@link
 * dev.weir.guard.metrics.CallMetricsRecorder}.
 */
package dev.weir.guard.metrics;
