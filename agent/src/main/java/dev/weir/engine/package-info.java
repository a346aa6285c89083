/**
 * Holds the active rules and migrates their state on a reload. The subpackages apply the rules to
 * calls. Start at {@link dev.weir.engine.Engine}.
 */
package dev.weir.engine;
