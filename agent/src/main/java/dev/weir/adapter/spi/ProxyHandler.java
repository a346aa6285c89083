package dev.weir.adapter.spi;

import dev.weir.weave.MethodAdvice;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.Collection;
import org.jspecify.annotations.Nullable;

/** A dynamic proxy implementation of library interfaces that Weir cannot link against. */
public interface ProxyHandler extends InvocationHandler {
  /** Handles every method except those declared by {@code Object}. */
  @Nullable Object handleInvocation(Method method, @Nullable Object[] arguments) throws Throwable;

  static Object createProxy(Class<?> type, ProxyHandler handler) {
    return Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, handler);
  }

  /** All {@code types} must be visible to the class loader of {@code loaderSource}. */
  static Object createProxy(
      Class<?> loaderSource, Collection<Class<?>> types, ProxyHandler handler) {
    return Proxy.newProxyInstance(
        loaderSource.getClassLoader(), types.toArray(new Class<?>[0]), handler);
  }

  @Override
  default @Nullable Object invoke(
      Object proxy, Method method, @Nullable Object @Nullable [] nullableArguments)
      throws Throwable {
    @Nullable Object[] arguments =
        nullableArguments == null ? MethodAdvice.NO_ARGUMENTS : nullableArguments;
    if (method.getDeclaringClass() != Object.class) {
      return handleInvocation(method, arguments);
    }
    return arguments.length == 1 ? proxy == arguments[0] : method.invoke(this);
  }
}
