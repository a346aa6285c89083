/**
 * Guards the application methods that {@code method} rules match, and resolves their fallbacks.
 * Start at {@link dev.weir.adapter.method.MethodRuleInstrumentation}.
 */
package dev.weir.adapter.method;
