/** Loads the agent into a running JVM. Start at {@link dev.weir.cli.attach.AttachCommand}. */
package dev.weir.cli.attach;
