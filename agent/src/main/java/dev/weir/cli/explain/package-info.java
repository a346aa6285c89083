/**
 * Reports which rules match a described call, and the order of their guards. Start at {@link
 * dev.weir.cli.explain.ExplainCommand}.
 */
package dev.weir.cli.explain;
