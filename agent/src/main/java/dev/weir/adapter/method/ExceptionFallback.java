package dev.weir.adapter.method;

import dev.weir.rule.FallbackSpec;
import dev.weir.weave.ModuleAccess;
import dev.weir.weave.type.TypeHierarchyResolver;
import dev.weir.weave.type.TypeInfo;
import java.lang.invoke.MethodType;
import java.lang.reflect.Constructor;
import java.lang.reflect.InvocationTargetException;
import org.jspecify.annotations.Nullable;

/** Implements {@code fallback.throw}. */
final class ExceptionFallback extends MethodFallback {
  /** In order of preference: the constructor that accepts the most information is first. */
  private static final String[] CONSTRUCTOR_DESCRIPTORS = {
    "(Ljava/lang/String;Ljava/lang/Throwable;)V",
    "(Ljava/lang/String;)V",
    "(Ljava/lang/Throwable;)V",
    "()V"
  };

  final boolean isUnchecked;
  private final String className;
  private final String descriptor;

  ExceptionFallback(
      FallbackSpec.Throw fallback, TypeInfo.MethodInfo method, TypeHierarchyResolver typeResolver)
      throws IncompatibleFallbackException {
    TypeInfo type = requireType(fallback.className, typeResolver);
    className = type.name;
    if (type.isAbstract || !typeResolver.getHierarchyNames(type).contains("java.lang.Throwable")) {
      throw new IncompatibleFallbackException(
          className + " is not an exception that can be instantiated");
    }
    checkMayThrow(method, className, typeResolver);
    isUnchecked = isUnchecked(GenericType.of(className), typeResolver);
    descriptor = selectConstructor(type);
  }

  private static String selectConstructor(TypeInfo type) throws IncompatibleFallbackException {
    for (String candidate : CONSTRUCTOR_DESCRIPTORS) {
      TypeInfo.MethodInfo constructor = type.findMethod("<init>", candidate);
      if (constructor != null
          && (constructor.isPublic() || !TypeHierarchyResolver.isJdkName(type.name))) {
        return candidate;
      }
    }
    throw new IncompatibleFallbackException(
        type.name + " has no constructor for a message, a cause, both or neither");
  }

  @Override
  LinkedFallback link(@Nullable ClassLoader loader) throws ReflectiveOperationException {
    Class<?>[] parameterTypes =
        MethodType.fromMethodDescriptorString(descriptor, null).parameterArray();
    Constructor<?> constructor =
        Class.forName(className, true, loader).getDeclaredConstructor(parameterTypes);
    ModuleAccess.makeAccessible(constructor);
    return (arguments, ruleName, failure) -> {
      Object[] constructorArguments = new Object[parameterTypes.length];
      for (int i = 0; i < constructorArguments.length; i++) {
        constructorArguments[i] =
            parameterTypes[i] == String.class
                ? "rule '" + ruleName + "' failed the call with its fallback exception"
                : failure;
      }
      throw new InvocationTargetException(
          initCauseIfAbsent((Throwable) constructor.newInstance(constructorArguments), failure));
    };
  }

  /** An enclosing circuit breaker uses the cause to distinguish a rejection from a failure. */
  private static Throwable initCauseIfAbsent(Throwable thrown, Throwable failure) {
    try {
      return thrown.getCause() == null ? thrown.initCause(failure) : thrown;
    } catch (IllegalStateException e) {
      // The constructor has already set the cause to null.
      return thrown;
    }
  }
}
