package dev.weir.weave;

import java.lang.reflect.Proxy;
import java.net.URLClassLoader;
import org.jspecify.annotations.Nullable;

/**
 * Detects classes of an undeployed application, which stay loaded until a full garbage collection.
 */
final class StoppedClassLoaderDetector {
  private StoppedClassLoaderDetector() {}

  /** Jetty closes the loader's jars, so a class that was never linked can no longer be verified. */
  static boolean isClassFileMissing(Class<?> loadedClass) {
    ClassLoader loader = loadedClass.getClassLoader();
    return loader instanceof URLClassLoader
        && !Proxy.isProxyClass(loadedClass)
        && loader.getResource(loadedClass.getName().replace('.', '/') + ".class") == null;
  }

  /** A stopped Tomcat loader logs and throws on every resource read, which weaving requires. */
  static boolean isStoppedTomcatLoader(@Nullable ClassLoader loader) {
    Class<?> type = loader == null ? null : loader.getClass();
    while (type != null && !type.getName().startsWith("org.apache.catalina.loader.")) {
      type = type.getSuperclass();
    }
    if (type == null) {
      return false;
    }
    // Before version 8, the state's name is always NEW.
    return Boolean.FALSE.equals(invokeGetter(type, loader, "isStarted"))
        || String.valueOf(invokeGetter(type, loader, "getStateName")).matches("STOPP.*|DESTROY.*");
  }

  private static @Nullable Object invokeGetter(
      Class<?> type, @Nullable ClassLoader loader, String getterName) {
    try {
      return type.getMethod(getterName).invoke(loader);
    } catch (ReflectiveOperationException e) {
      // This Tomcat version does not have the getter.
      return null;
    }
  }
}
