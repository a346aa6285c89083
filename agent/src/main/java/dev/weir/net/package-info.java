/**
 * Weir's own sockets, TLS and HTTP calls, which use none of the clients that Weir instruments.
 * Start at {@link dev.weir.net.InternalHttpCall}.
 */
package dev.weir.net;
