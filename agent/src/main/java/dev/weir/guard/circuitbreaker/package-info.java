/**
 * The circuit breaker and its failure statistics. Start at {@link
 * dev.weir.guard.circuitbreaker.CircuitBreaker}.
 */
package dev.weir.guard.circuitbreaker;
