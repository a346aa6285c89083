package dev.weir.adapter.method;

import dev.weir.rule.FallbackSpec;
import dev.weir.weave.ModuleAccess;
import dev.weir.weave.type.TypeHierarchyResolver;
import dev.weir.weave.type.TypeInfo;
import java.lang.invoke.MethodType;
import java.lang.reflect.Method;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Implements {@code fallback.method}. */
final class StaticMethodFallback extends MethodFallback {
  private final String className;
  private final String name;
  private final String descriptor;

  private StaticMethodFallback(TypeInfo.MethodInfo fallbackMethod) {
    className = fallbackMethod.owner.name;
    name = fallbackMethod.name;
    descriptor = fallbackMethod.descriptor;
  }

  static StaticMethodFallback of(
      FallbackSpec.Method fallback, TypeInfo.MethodInfo method, TypeHierarchyResolver typeResolver)
      throws IncompatibleFallbackException {
    TypeInfo type = requireType(fallback.className, typeResolver);
    TypeInfo.MethodInfo fallbackMethod =
        findOverload(method, type, fallback.methodName, typeResolver);
    if (fallbackMethod == null) {
      throw new IncompatibleFallbackException(
          type.name
              + " has no static method "
              + fallback.methodName
              + " that takes ("
              + String.join(", ", method.getParameterTypes())
              + ")");
    }
    checkReturnType(
        GenericType.ofReturnType(method), GenericType.ofReturnType(fallbackMethod), typeResolver);
    for (String exception : fallbackMethod.getExceptionTypes()) {
      checkMayThrow(method, exception, typeResolver);
    }
    return new StaticMethodFallback(fallbackMethod);
  }

  /**
   * Returns the most specific overload that accepts the arguments of {@code method}, as a compiler
   * would, or null.
   */
  private static TypeInfo.@Nullable MethodInfo findOverload(
      TypeInfo.MethodInfo method, TypeInfo type, String name, TypeHierarchyResolver typeResolver) {
    TypeInfo.MethodInfo bestMatch = null;
    for (TypeInfo owner : typeResolver.getHierarchy(type)) {
      for (TypeInfo.MethodInfo candidate : owner.methods) {
        if (candidate.isStatic()
            && candidate.name.equals(name)
            && acceptsArguments(candidate, method, typeResolver)
            && (bestMatch == null || !acceptsArguments(candidate, bestMatch, typeResolver))) {
          bestMatch = candidate;
        }
      }
    }
    return bestMatch;
  }

  private static boolean acceptsArguments(
      TypeInfo.MethodInfo callee, TypeInfo.MethodInfo source, TypeHierarchyResolver typeResolver) {
    List<String> parameterTypes = callee.getParameterTypes();
    List<String> argumentTypes = source.getParameterTypes();
    boolean isCompatible = parameterTypes.size() == argumentTypes.size();
    for (int i = 0; isCompatible && i < parameterTypes.size(); i++) {
      isCompatible =
          GenericType.of(parameterTypes.get(i))
              .isAssignableFrom(GenericType.of(argumentTypes.get(i)), typeResolver);
    }
    return isCompatible;
  }

  /** If the method returns a future, the fallback may return either a future or its value. */
  private static void checkReturnType(
      GenericType result, GenericType fallbackResult, TypeHierarchyResolver typeResolver)
      throws IncompatibleFallbackException {
    GenericType requiredType = result.isFuture() ? result.getTypeArgument() : result;
    GenericType actualType =
        result.isFuture() && fallbackResult.isFuture()
            ? fallbackResult.getTypeArgument()
            : fallbackResult;
    boolean isResultIgnored =
        result.name.equals("void")
            || (requiredType.name.equals("java.lang.Void") && actualType.name.equals("void"));
    if (!isResultIgnored && !isAssignable(requiredType, actualType, typeResolver)) {
      throw new IncompatibleFallbackException(
          "the fallback returns " + actualType + " where " + requiredType + " is required");
    }
  }

  /** A fallback whose return type is a type variable is accepted, as a compiler would accept it. */
  private static boolean isAssignable(
      GenericType requiredType, GenericType actualType, TypeHierarchyResolver typeResolver) {
    if (actualType.isVariable && actualType.name.equals("java.lang.Object")) {
      return !requiredType.isPrimitive();
    }
    return !actualType.name.equals("void")
        && requiredType.isAssignableFrom(actualType, typeResolver);
  }

  @Override
  LinkedFallback link(@Nullable ClassLoader loader) throws ReflectiveOperationException {
    Class<?>[] parameterTypes =
        MethodType.fromMethodDescriptorString(descriptor, loader).parameterArray();
    Method fallbackMethod =
        Class.forName(className, true, loader).getDeclaredMethod(name, parameterTypes);
    ModuleAccess.makeAccessible(fallbackMethod);
    return (arguments, ruleName, failure) -> fallbackMethod.invoke(null, arguments);
  }
}
