/**
 * The target type for application methods. Start at {@link dev.weir.engine.method.MethodTarget}.
 */
package dev.weir.engine.method;
