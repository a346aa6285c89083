/**
 * Loads typed adapters: code that is compiled against a library and defined in a child of that
 * library's class loader. Start at {@link dev.weir.weave.link.TypedAdapterLoader}.
 */
package dev.weir.weave.link;
