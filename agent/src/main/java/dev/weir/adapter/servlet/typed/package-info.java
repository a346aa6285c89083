/**
 * The servlet adapter's code that is compiled against {@code javax.servlet}, and remapped for
 * {@code jakarta.servlet} and relocated copies. Start at {@link
 * dev.weir.adapter.servlet.typed.TypedServletAdapter}.
 */
package dev.weir.adapter.servlet.typed;
