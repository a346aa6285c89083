package dev.weir.adapter.okhttp;

import dev.weir.adapter.spi.ReflectionUtils;
import dev.weir.weave.ModuleAccess;
import java.lang.instrument.Instrumentation;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Finds the non-public members of one copy of OkHttp by name, since each version has only some of
 * them. It is not a typed class, because it stores values on Okio's classes, whose class loader may
 * outlive OkHttp's.
 */
public final class OkHttpMembers {
  static final String CLOSE_STREAM = "closeInternal";
  static final String FAIL_STREAM = "streamFailed";

  /** The package prefix, such as {@code okhttp3.}. */
  final String root;

  private final String okioRoot;
  private final Instrumentation instrumentation;

  private final ClassValue<MemberIndex> memberIndexes =
      new ClassValue<MemberIndex>() {
        @Override
        protected MemberIndex computeValue(Class<?> type) {
          return new MemberIndex(type);
        }
      };

  public OkHttpMembers(String root, String okioRoot, Instrumentation instrumentation) {
    this.root = root;
    this.okioRoot = okioRoot;
    this.instrumentation = instrumentation;
  }

  /** Also returns null if {@code target} is null or has no field {@code name}. */
  public @Nullable Object readOptionalField(@Nullable Object target, String name) {
    Field field = target == null ? null : getFields(target).get(name);
    return target == null || field == null ? null : ReflectionUtils.readField(field, target);
  }

  public Object readRequiredField(Object target, String name) {
    return Objects.requireNonNull(readOptionalField(target, name), name);
  }

  boolean hasField(Object target, String field) {
    return getFields(target).containsKey(field);
  }

  Method requireMethod(Object target, String name) {
    return Objects.requireNonNull(getMethods(target).get(name), name);
  }

  Map<String, Field> getFields(Object target) {
    return memberIndexes.get(target.getClass()).fields;
  }

  Map<String, Method> getMethods(Object target) {
    return memberIndexes.get(target.getClass()).methods;
  }

  /**
   * The fields, and the methods that are identified by name alone, that a class declares in or
   * inherits from OkHttp and Okio.
   */
  private final class MemberIndex {
    final Map<String, Field> fields = new HashMap<>();
    final Map<String, Method> methods = new HashMap<>();

    MemberIndex(Class<?> type) {
      for (Class<?> declaringClass = type;
          declaringClass != Object.class;
          declaringClass = declaringClass.getSuperclass()) {
        if (declaringClass.getName().startsWith(root)
            || declaringClass.getName().startsWith(okioRoot)) {
          openPackage(declaringClass);
          addDeclaredMembers(declaringClass);
        }
      }
    }

    private void openPackage(Class<?> type) {
      String name = type.getName();
      try {
        ModuleAccess.openPackages(type, instrumentation, name.substring(0, name.lastIndexOf('.')));
      } catch (ReflectiveOperationException e) {
        throw new IllegalStateException(e);
      }
    }

    private void addDeclaredMembers(Class<?> type) {
      for (Field field : type.getDeclaredFields()) {
        field.setAccessible(true);
        fields.putIfAbsent(field.getName(), field);
      }
      for (Method method : type.getDeclaredMethods()) {
        if (method.getParameterCount() == 0
            || method.getName().equals(CLOSE_STREAM)
            || method.getName().equals(FAIL_STREAM)) {
          method.setAccessible(true);
          methods.putIfAbsent(method.getName(), method);
        }
      }
    }
  }
}
