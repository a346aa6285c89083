/**
 * The agent's log, events, health status and internal error reporting. Start at {@link
 * dev.weir.event.EventPublisher}.
 */
package dev.weir.event;
