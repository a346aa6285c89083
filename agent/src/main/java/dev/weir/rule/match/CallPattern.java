package dev.weir.rule.match;

/**
 * A pattern for the calls of one target type. {@code toString} returns it in rules file syntax, and
 * {@code equals} compares by value.
 */
public interface CallPattern {}
