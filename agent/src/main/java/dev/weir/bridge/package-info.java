/**
 * The only class that woven code calls, {@link dev.weir.bridge.WeirBridge}. The build relocates it
 * to {@code java.lang}, where every class loader can see it.
 */
package dev.weir.bridge;
