package dev.weir.adapter.method;

import dev.weir.rule.FallbackSpec;
import dev.weir.weave.type.TypeHierarchyResolver;
import dev.weir.weave.type.TypeInfo;
import org.jspecify.annotations.Nullable;

/**
 * A fallback that is compatible with one method according to the class files. It holds names rather
 * than classes, because it is created during class loading and outlives the class loader.
 */
abstract class MethodFallback {
  /** Reports why a fallback is incompatible with a method. */
  static final class IncompatibleFallbackException extends Exception {
    private static final long serialVersionUID = 1L;

    IncompatibleFallbackException(String reason) {
      super(reason, null, false, false);
    }
  }

  /** A fallback whose classes are resolved. */
  interface LinkedFallback {
    /**
     * Returns the fallback result. {@code failure} is the rejection or exception that the caller
     * would otherwise receive. An exception for the caller is thrown wrapped in an {@code
     * InvocationTargetException}.
     */
    @Nullable Object invoke(@Nullable Object[] arguments, String ruleName, Throwable failure)
        throws ReflectiveOperationException;
  }

  static MethodFallback of(
      FallbackSpec fallback, TypeInfo.MethodInfo method, TypeHierarchyResolver typeResolver)
      throws IncompatibleFallbackException {
    if (fallback instanceof FallbackSpec.Method) {
      return StaticMethodFallback.of((FallbackSpec.Method) fallback, method, typeResolver);
    }
    if (fallback instanceof FallbackSpec.Throw) {
      return new ExceptionFallback((FallbackSpec.Throw) fallback, method, typeResolver);
    }
    GenericType returnType = GenericType.ofReturnType(method);
    return ValueFallback.of(
        (FallbackSpec.Value) fallback,
        returnType.isFuture() ? returnType.getTypeArgument() : returnType,
        typeResolver);
  }

  /**
   * Separate from invocation, so that a linkage failure is never mistaken for an exception from the
   * fallback.
   */
  abstract LinkedFallback link(@Nullable ClassLoader loader) throws ReflectiveOperationException;

  static TypeInfo requireType(String className, TypeHierarchyResolver typeResolver)
      throws IncompatibleFallbackException {
    TypeInfo typeInfo = typeResolver.findTypeBySourceName(className);
    if (typeInfo == null) {
      throw new IncompatibleFallbackException("its class loader has no class " + className);
    }
    return typeInfo;
  }

  static boolean isUnchecked(GenericType exception, TypeHierarchyResolver typeResolver) {
    return GenericType.of("java.lang.RuntimeException").isAssignableFrom(exception, typeResolver)
        || GenericType.of("java.lang.Error").isAssignableFrom(exception, typeResolver);
  }

  /** A future can hold any exception; a blocking method's callers expect only what it declares. */
  static void checkMayThrow(
      TypeInfo.MethodInfo method, String exception, TypeHierarchyResolver typeResolver)
      throws IncompatibleFallbackException {
    GenericType thrown = GenericType.of(exception);
    boolean isAllowed =
        GenericType.ofReturnType(method).isFuture() || isUnchecked(thrown, typeResolver);
    for (String declared : method.getExceptionTypes()) {
      isAllowed |= GenericType.of(declared).isAssignableFrom(thrown, typeResolver);
    }
    if (!isAllowed) {
      throw new IncompatibleFallbackException(
          "the method does not declare the checked exception " + exception);
    }
  }
}
