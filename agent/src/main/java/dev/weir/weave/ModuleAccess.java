package dev.weir.weave;

import java.io.IOException;
import java.io.InputStream;
import java.lang.instrument.Instrumentation;
import java.lang.invoke.MethodHandles;
import java.lang.reflect.AccessibleObject;
import java.lang.reflect.Field;
import java.lang.reflect.Member;
import java.lang.reflect.Method;
import java.security.ProtectionDomain;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import net.bytebuddy.utility.StreamDrainer;
import org.jspecify.annotations.Nullable;

/** Gives Weir, and only Weir, access to JDK internals without a JVM flag or a warning. */
public final class ModuleAccess {
  private static final String BRIDGE = "java.lang.WeirBridge";
  private static final boolean HAS_MODULES =
      !System.getProperty("java.specification.version").startsWith("1.");

  private static volatile @Nullable Instrumentation activeInstrumentation;

  private ModuleAccess() {}

  /**
   * Defines the bridge class. Returns false if another copy of Weir in this JVM has already defined
   * it.
   */
  public static boolean defineBridge(Instrumentation instrumentation)
      throws IOException, ReflectiveOperationException {
    try {
      Class.forName(BRIDGE, false, null);
      return false;
    } catch (ClassNotFoundException e) {
      byte[] bytes;
      try (InputStream input =
          ModuleAccess.class.getResourceAsStream("/java/lang/WeirBridge.class")) {
        bytes = StreamDrainer.DEFAULT.drain(Objects.requireNonNull(input));
      }
      activeInstrumentation = instrumentation;
      if (HAS_MODULES) {
        defineThroughLookup(instrumentation, bytes);
      } else {
        defineThroughUnsafe(bytes);
      }
      return true;
    }
  }

  private static void defineThroughLookup(Instrumentation instrumentation, byte[] bytes)
      throws ReflectiveOperationException {
    openJavaBasePackages(instrumentation, "java.lang");
    Object lookup =
        MethodHandles.class
            .getMethod("privateLookupIn", Class.class, MethodHandles.Lookup.class)
            .invoke(null, Object.class, MethodHandles.lookup());
    MethodHandles.Lookup.class.getMethod("defineClass", byte[].class).invoke(lookup, bytes);
  }

  private static void defineThroughUnsafe(byte[] bytes) throws ReflectiveOperationException {
    Class<?> unsafe = Class.forName("sun.misc.Unsafe");
    Field instance = unsafe.getDeclaredField("theUnsafe");
    instance.setAccessible(true);
    unsafe
        .getMethod(
            "defineClass",
            String.class,
            byte[].class,
            int.class,
            int.class,
            ClassLoader.class,
            ProtectionDomain.class)
        .invoke(instance.get(null), BRIDGE, bytes, 0, bytes.length, null, null);
  }

  /** Opens {@code packages} of {@code java.base} to reflection from Weir's class loader. */
  public static void openJavaBasePackages(Instrumentation instrumentation, String... packages)
      throws ReflectiveOperationException {
    openPackages(Object.class, instrumentation, packages);
  }

  /** Makes the application's {@code member} accessible, even if its module opens no package. */
  public static <M extends AccessibleObject & Member> void makeAccessible(M member)
      throws ReflectiveOperationException {
    Class<?> declaringClass = member.getDeclaringClass();
    String name = declaringClass.getName();
    openPackages(
        declaringClass,
        Objects.requireNonNull(activeInstrumentation),
        name.substring(0, Math.max(0, name.lastIndexOf('.'))));
    member.setAccessible(true);
  }

  /**
   * Opens {@code packages} in the module of {@code classInModule}, for a library that may be on the
   * module path.
   */
  public static void openPackages(
      Class<?> classInModule, Instrumentation instrumentation, String... packages)
      throws ReflectiveOperationException {
    if (!HAS_MODULES) {
      return;
    }
    Method getModule = Class.class.getMethod("getModule");
    Map<String, Set<Object>> opens = new HashMap<>();
    for (String name : packages) {
      opens.put(name, Collections.singleton(getModule.invoke(ModuleAccess.class)));
    }
    redefineModule(instrumentation, getModule.invoke(classInModule), Collections.emptyMap(), opens);
  }

  /** Lets the classes of {@code loader} link to {@code type}, even if its module conceals it. */
  public static void exportPackage(Class<?> type, ClassLoader loader)
      throws ReflectiveOperationException {
    if (!HAS_MODULES) {
      return;
    }
    Object module = Class.class.getMethod("getModule").invoke(type);
    Object packageName = Class.class.getMethod("getPackageName").invoke(type);
    if (!(Boolean)
        module.getClass().getMethod("isExported", String.class).invoke(module, packageName)) {
      Object targetModule = ClassLoader.class.getMethod("getUnnamedModule").invoke(loader);
      redefineModule(
          Objects.requireNonNull(activeInstrumentation),
          module,
          Collections.singletonMap(packageName, Collections.singleton(targetModule)),
          Collections.emptyMap());
    }
  }

  private static void redefineModule(
      Instrumentation instrumentation, Object module, Map<?, ?> exports, Map<?, ?> opens)
      throws ReflectiveOperationException {
    Instrumentation.class
        .getMethod(
            "redefineModule",
            module.getClass(),
            Set.class,
            Map.class,
            Map.class,
            Set.class,
            Map.class)
        .invoke(
            instrumentation,
            module,
            Collections.emptySet(),
            exports,
            opens,
            Collections.emptySet(),
            Collections.emptyMap());
  }
}
