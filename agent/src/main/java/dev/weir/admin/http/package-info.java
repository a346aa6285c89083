/**
 * The admin port's single-threaded HTTP server. Start at {@link
 * dev.weir.admin.http.AdminHttpServer}.
 */
package dev.weir.admin.http;
