/**
 * Runs a call with its timeout, retry, fallback and fault injection. Start at {@link
 * dev.weir.engine.execution.Execution}.
 */
package dev.weir.engine.execution;
