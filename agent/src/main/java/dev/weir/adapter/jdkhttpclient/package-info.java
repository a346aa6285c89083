/**
 * Guards calls made with {@code java.net.http.HttpClient}. Start at {@link
 * dev.weir.adapter.jdkhttpclient.JdkHttpClientModule}.
 */
package dev.weir.adapter.jdkhttpclient;
