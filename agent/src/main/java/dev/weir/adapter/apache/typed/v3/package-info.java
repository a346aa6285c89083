/**
 * The typed adapter of Apache HttpClient 3. Start at {@link
 * dev.weir.adapter.apache.typed.v3.Apache3Adapter}.
 */
package dev.weir.adapter.apache.typed.v3;
