/**
 * Guards calls made with Apache HttpClient, blocking and asynchronous. This package has the
 * pointcuts and the logic that the versions share, and names no Apache type; each {@link
 * dev.weir.adapter.apache.ApacheAdapter} in {@code typed} links it to one client. Start at {@link
 * dev.weir.adapter.apache.ApacheHttpClientModule}.
 */
package dev.weir.adapter.apache;
