package dev.weir.weave.link;

import dev.weir.weave.type.TypeHierarchyResolver;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.lang.reflect.Constructor;
import java.security.ProtectionDomain;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import net.bytebuddy.utility.StreamDrainer;
import org.jspecify.annotations.Nullable;

/**
 * Defines a typed adapter's classes for one copy of a library. Weir's other classes come from the
 * agent's class loader, and everything else from the library's.
 */
final class AdapterClassLoader extends ClassLoader {
  static {
    registerAsParallelCapable();
  }

  // Cached, because a SecurityManager would deny these lookups on application threads.
  private final ClassLoader libraryLoader = getParent();
  private final ProtectionDomain protectionDomain = AdapterClassLoader.class.getProtectionDomain();

  /** Empty if no prefix changes, so that the class files are then used as they are. */
  private final Map<String, String> packageMapping = new HashMap<>();

  /** Lets one read serve both the check and the definition of a class. */
  private final Map<String, byte[]> classFiles = new ConcurrentHashMap<>();

  private final Set<String> checkedClassNames = ConcurrentHashMap.newKeySet();

  AdapterClassLoader(@Nullable ClassLoader libraryLoader, Map<String, String> packageMapping) {
    super(libraryLoader == null ? TypeHierarchyResolver.PLATFORM_LOADER : libraryLoader);
    for (Map.Entry<String, String> entry : packageMapping.entrySet()) {
      if (!entry.getKey().equals(entry.getValue())) {
        this.packageMapping.putAll(packageMapping);
        break;
      }
    }
  }

  static boolean isLibraryClass(String className) {
    return !className.startsWith("java.") && !className.startsWith("dev.weir.");
  }

  static boolean isTypedClass(String className) {
    return className.startsWith("dev.weir.") && className.contains(".typed.");
  }

  /** Checks the references of {@code className}, then calls its only constructor. */
  Object instantiate(String className, Object[] arguments)
      throws IncompatibleLibraryException, ReflectiveOperationException {
    try {
      checkedClassNames.addAll(new ReferenceChecker(this, checkedClassNames).check(className));
    } finally {
      classFiles.clear();
    }
    for (Constructor<?> constructor : loadClass(className).getDeclaredConstructors()) {
      if (!constructor.isSynthetic()) {
        constructor.setAccessible(true);
        return constructor.newInstance(arguments);
      }
    }
    throw new InstantiationException(className);
  }

  /** Returns the remapped class file of a typed class. */
  byte[] getClassFile(String className) {
    byte[] classFile = classFiles.get(className);
    if (classFile == null) {
      classFile = readClassFile(className);
      if (!packageMapping.isEmpty()) {
        classFile = PackageRemapper.remapClass(classFile, packageMapping);
      }
      classFiles.put(className, classFile);
    }
    return classFile;
  }

  private static byte[] readClassFile(String className) {
    String resource = "/" + className.replace('.', '/') + ".class";
    try (InputStream input = AdapterClassLoader.class.getResourceAsStream(resource)) {
      return StreamDrainer.DEFAULT.drain(Objects.requireNonNull(input, resource));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
    if (isLibraryClass(name)) {
      return loadLibraryClass(name);
    }
    if (!isTypedClass(name)) {
      return Class.forName(name, false, AdapterClassLoader.class.getClassLoader());
    }
    synchronized (getClassLoadingLock(name)) {
      Class<?> loaded = findLoadedClass(name);
      if (loaded != null) {
        return loaded;
      }
      byte[] classFile = getClassFile(name);
      return defineClass(name, classFile, 0, classFile.length, protectionDomain);
    }
  }

  /**
   * OSGi and JBoss Modules hide the JDK packages that a library does not import, such as {@code
   * javax.net.ssl}. The agent's loader is no substitute, because it has its own copy of HttpCore.
   */
  private Class<?> loadLibraryClass(String name) throws ClassNotFoundException {
    try {
      return Class.forName(name, false, libraryLoader);
    } catch (ClassNotFoundException e) {
      IncompatibleLibraryException.rethrowVirtualMachineError(e);
      return Class.forName(name, false, TypeHierarchyResolver.PLATFORM_LOADER);
    }
  }
}
