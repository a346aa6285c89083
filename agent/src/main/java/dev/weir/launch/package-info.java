/**
 * The jar's entry points, and the class loader of the rest of the agent. This is the only package
 * on the application's class path. Start at {@link dev.weir.launch.Launcher}.
 */
package dev.weir.launch;
