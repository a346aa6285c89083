/**
 * HTTP policy shared by all servers and clients. Start at {@link
 * dev.weir.engine.http.InboundAdmission} or {@link dev.weir.engine.http.HttpOperation}.
 */
package dev.weir.engine.http;
