package dev.weir.adapter.spi;

import java.lang.reflect.Field;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Accesses library types that Weir cannot link against. A missing required member is an internal
 * error.
 */
public final class ReflectionUtils {

  private ReflectionUtils() {}

  /** Returns null if this version of the library has no class {@code name}. */
  public static @Nullable Class<?> findClass(String name, @Nullable ClassLoader loader) {
    try {
      return Class.forName(name, false, loader);
    } catch (ClassNotFoundException e) {
      return null;
    }
  }

  public static Class<?> requireClass(String name, @Nullable ClassLoader loader) {
    Class<?> type = findClass(name, loader);
    if (type == null) {
      throw new IllegalStateException("no class " + name);
    }
    return type;
  }

  /** Returns the public method {@code name}, or null if this version of the library lacks it. */
  public static @Nullable Method findMethod(
      Class<?> type, String name, Class<?>... parameterTypes) {
    try {
      return type.getMethod(name, parameterTypes);
    } catch (NoSuchMethodException e) {
      return null;
    }
  }

  public static Method requireMethod(Class<?> type, String name, Class<?>... parameterTypes) {
    return Objects.requireNonNull(findMethod(type, name, parameterTypes), name);
  }

  public static Field requireField(Class<?> type, String name) {
    try {
      Field field = type.getDeclaredField(name);
      field.setAccessible(true);
      return field;
    } catch (NoSuchFieldException e) {
      throw new IllegalStateException(e);
    }
  }

  public static @Nullable Object readField(Field field, Object target) {
    try {
      return field.get(target);
    } catch (IllegalAccessException e) {
      throw new IllegalStateException(e);
    }
  }

  public static void writeField(Field field, Object target, @Nullable Object value) {
    try {
      field.set(target, value);
    } catch (IllegalAccessException e) {
      throw new IllegalStateException(e);
    }
  }

  public static @Nullable Object invokeMethod(
      Method method, @Nullable Object target, @Nullable Object... arguments) {
    try {
      return method.invoke(target, arguments);
    } catch (InvocationTargetException e) {
      throw new IllegalStateException(method.getName(), e.getCause());
    } catch (IllegalAccessException e) {
      throw new IllegalStateException(e);
    }
  }

  /** Like {@link #invokeMethod}, for a method that never returns null. */
  public static Object invokeNonNull(
      Method method, @Nullable Object target, @Nullable Object... arguments) {
    return Objects.requireNonNull(invokeMethod(method, target, arguments), method.getName());
  }
}
