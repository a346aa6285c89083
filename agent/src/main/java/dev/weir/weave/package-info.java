/**
 * Selects classes as they load, and inserts advice calls into their methods. Start at {@link
 * dev.weir.weave.Weaver}.
 */
package dev.weir.weave;
