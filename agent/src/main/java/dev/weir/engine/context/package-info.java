/**
 * The state that encloses a call: its thread, inbound request, deadline, transactions and writes.
 * Start at {@link dev.weir.engine.context.ThreadContext}; {@link
 * dev.weir.engine.context.RequestContext} carries it to another thread.
 */
package dev.weir.engine.context;
