/**
 * Guards inbound requests to {@code com.sun.net.httpserver}. Start at {@link
 * dev.weir.adapter.jdkhttpserver.JdkHttpServerModule}.
 */
package dev.weir.adapter.jdkhttpserver;
