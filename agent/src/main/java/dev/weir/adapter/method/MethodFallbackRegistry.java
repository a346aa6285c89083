package dev.weir.adapter.method;

import dev.weir.event.OneTimeWarnings;
import dev.weir.rule.FallbackSpec;
import dev.weir.weave.type.TypeHierarchyResolver;
import dev.weir.weave.type.TypeInfo;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * The fallbacks that are compatible with one method. A call has no fallback if its rule's fallback
 * is not registered here.
 */
final class MethodFallbackRegistry {
  private final String methodName;

  /** Keyed by value, so that both the active and the incoming rules find their entry. */
  private final Map<FallbackSpec, MethodFallback> compatibleFallbacks = new ConcurrentHashMap<>(0);

  MethodFallbackRegistry(TypeInfo.MethodInfo method) {
    methodName = method.owner.name + "." + method.name;
  }

  /**
   * Validates and registers a rule's {@code fallback} while {@code method} is woven, even if the
   * rule excludes the method: a reload may remove the {@code except} without weaving.
   */
  void register(
      String ruleName,
      FallbackSpec fallback,
      TypeInfo.MethodInfo method,
      TypeHierarchyResolver typeResolver,
      boolean logsWarning) {
    try {
      compatibleFallbacks.put(fallback, MethodFallback.of(fallback, method, typeResolver));
    } catch (MethodFallback.IncompatibleFallbackException e) {
      compatibleFallbacks.remove(fallback);
      if (!logsWarning) {
        return;
      }
      OneTimeWarnings.warnOnce(
          "rule '"
              + ruleName
              + "' has a fallback that is incompatible with "
              + methodName
              + "("
              + String.join(", ", method.getParameterTypes()).replace("java.lang.", "")
              + "), so its calls have none: "
              + e.getMessage());
    }
  }

  boolean throwsUnchecked(FallbackSpec fallback) {
    MethodFallback methodFallback = compatibleFallbacks.get(fallback);
    return methodFallback instanceof ExceptionFallback
        && ((ExceptionFallback) methodFallback).isUnchecked;
  }

  MethodFallback.@Nullable LinkedFallback link(FallbackSpec fallback, Class<?> declaringClass) {
    MethodFallback methodFallback = compatibleFallbacks.get(fallback);
    try {
      return methodFallback == null ? null : methodFallback.link(declaringClass.getClassLoader());
    } catch (ReflectiveOperationException | RuntimeException | LinkageError e) {
      OneTimeWarnings.warnOnce(
          "the fallback of " + methodName + " cannot be linked, so its calls have none: " + e);
      return null;
    }
  }
}
