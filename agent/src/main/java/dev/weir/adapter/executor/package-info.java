/**
 * Propagates a call's context to executor tasks and new threads. Start at {@link
 * dev.weir.adapter.executor.ExecutorModule}.
 */
package dev.weir.adapter.executor;
