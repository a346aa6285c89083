/**
 * Guards calls made with {@code HttpURLConnection}. Start at {@link
 * dev.weir.adapter.urlconnection.UrlConnectionModule}.
 */
package dev.weir.adapter.urlconnection;
