/**
 * Parses HOCON within size limits, resolves includes and substitutions, and locates errors. Start
 * at {@link dev.weir.config.hocon.DocumentLoader}.
 */
package dev.weir.config.hocon;
