/**
 * Reads {@code concurrency} and creates its fixed or adaptive bulkhead. Start at {@link
 * dev.weir.guard.bulkhead.type.ConcurrencyType}.
 */
package dev.weir.guard.bulkhead.type;
