/**
 * The injectable clock, and the agent's timers and thread pools. Start at {@link
 * dev.weir.time.AgentScheduler}.
 */
package dev.weir.time;
