/**
 * Patterns for URLs, methods, databases, SQL and IP addresses, and their matching. Start at {@link
 * dev.weir.rule.match.CallPattern}.
 */
package dev.weir.rule.match;
