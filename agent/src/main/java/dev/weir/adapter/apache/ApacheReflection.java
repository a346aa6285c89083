package dev.weir.adapter.apache;

import static java.util.Objects.requireNonNull;

import dev.weir.adapter.spi.ReflectionUtils;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Accesses by name what a typed adapter cannot link to: private fields, and the types and getters
 * that only some versions of the library have. Only members of Apache's classes are visible.
 */
public final class ApacheReflection {
  private static final ClassValue<ApacheReflection> INSTANCES =
      new ClassValue<ApacheReflection>() {
        @Override
        protected ApacheReflection computeValue(Class<?> type) {
          return new ApacheReflection(type);
        }
      };

  private final Map<String, Class<?>> apacheTypesBySimpleName = new HashMap<>();
  private final Set<Class<?>> interfaces = new LinkedHashSet<>();
  private final Map<String, Method> getters = new HashMap<>();
  private final Map<String, Field> fields = new LinkedHashMap<>();

  private ApacheReflection(Class<?> type) {
    indexMembers(type, new HashSet<>());
  }

  /** Application types are not inspected: they may be inaccessible, or refer to missing classes. */
  private void indexMembers(@Nullable Class<?> type, Set<Class<?>> visitedTypes) {
    if (type == null || !visitedTypes.add(type)) {
      return;
    }
    boolean isPublic = Modifier.isPublic(type.getModifiers());
    if (isPublic && type.isInterface()) {
      interfaces.add(type);
    }
    for (Class<?> implemented : type.getInterfaces()) {
      indexMembers(implemented, visitedTypes);
    }
    indexMembers(type.getSuperclass(), visitedTypes);
    if (!ApacheVersion.isApacheType(type)) {
      return;
    }
    String simpleName = type.getName().substring(type.getName().lastIndexOf('.') + 1);
    apacheTypesBySimpleName.put(simpleName, type);
    for (Field field : type.getDeclaredFields()) {
      if (!Modifier.isStatic(field.getModifiers())) {
        field.setAccessible(true);
        fields.put(field.getName(), field);
      }
    }
    if (isPublic) {
      for (Method method : type.getDeclaredMethods()) {
        if (Modifier.isPublic(method.getModifiers()) && method.getParameterCount() == 0) {
          getters.putIfAbsent(method.getName(), method);
        }
      }
    }
  }

  /** Returns whether {@code target} is an instance of an Apache type in {@code simpleNames}. */
  public static boolean isInstanceOf(@Nullable Object target, String... simpleNames) {
    for (int i = 0; target != null && i < simpleNames.length; i++) {
      if (findSupertype(target, simpleNames[i]) != null) {
        return true;
      }
    }
    return false;
  }

  /** Returns the Apache type named {@code simpleName} that {@code target} is an instance of. */
  static @Nullable Class<?> findSupertype(Object target, String simpleName) {
    return INSTANCES.get(target.getClass()).apacheTypesBySimpleName.get(simpleName);
  }

  static Set<Class<?>> getPublicInterfaces(Object target) {
    return new LinkedHashSet<>(INSTANCES.get(target.getClass()).interfaces);
  }

  /** Invokes {@code getter}, which must exist. Its exception propagates unchanged. */
  public static @Nullable Object invokeGetter(Object target, String getter) {
    Method method = requireNonNull(INSTANCES.get(target.getClass()).getters.get(getter), getter);
    return ExternalCalls.invokeExternal(method, target);
  }

  /** Invokes {@code getter}, or returns null if {@code target} is null or has no such method. */
  public static @Nullable Object invokeGetterIfPresent(@Nullable Object target, String getter) {
    Method method = target == null ? null : INSTANCES.get(target.getClass()).getters.get(getter);
    return target == null || method == null ? null : ExternalCalls.invokeExternal(method, target);
  }

  static Set<String> getFieldNames(Object target) {
    return INSTANCES.get(target.getClass()).fields.keySet();
  }

  /** Returns the field {@code name}, or null if {@code target} is null or has no such field. */
  public static @Nullable Object readField(@Nullable Object target, String name) {
    Field field = target == null ? null : INSTANCES.get(target.getClass()).fields.get(name);
    return target == null || field == null ? null : ReflectionUtils.readField(field, target);
  }

  public static void writeField(Object target, String name, @Nullable Object value) {
    Field field = requireNonNull(INSTANCES.get(target.getClass()).fields.get(name), name);
    ReflectionUtils.writeField(field, target, value);
  }
}
