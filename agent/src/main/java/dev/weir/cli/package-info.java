/** The commands of {@code java -jar weir-agent.jar}. Start at {@link dev.weir.cli.Cli}. */
package dev.weir.cli;
