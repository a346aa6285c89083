/**
 * Acquires all the permits of a call's guard chain or none, waits for them, and releases them.
 * Start at {@link dev.weir.engine.admission.CallPermits}.
 */
package dev.weir.engine.admission;
