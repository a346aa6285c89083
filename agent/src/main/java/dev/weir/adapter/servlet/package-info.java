/**
 * Guards inbound requests in {@code javax.servlet} and {@code jakarta.servlet} containers. Start at
 * {@link dev.weir.adapter.servlet.ServletModule}.
 */
package dev.weir.adapter.servlet;
