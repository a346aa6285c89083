/**
 * Base classes shared by the HTTP adapters. Start at {@link
 * dev.weir.adapter.spi.http.HttpClientRequestView} or {@link
 * dev.weir.adapter.spi.http.HttpServerExchange}.
 */
package dev.weir.adapter.spi.http;
