/**
 * Starts the agent and activates each version of the rules. Start at {@link
 * dev.weir.boot.AgentStarter}.
 */
package dev.weir.boot;
