/**
 * The non-blocking interface that rate limiters, circuit breakers and bulkheads implement, and the
 * data structures that they share. Start at {@link dev.weir.guard.Guard}, or at {@link
 * dev.weir.guard.GuardType} to add a guard.
 */
package dev.weir.guard;
