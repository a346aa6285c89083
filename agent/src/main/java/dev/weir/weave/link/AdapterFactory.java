package dev.weir.weave.link;

import java.security.AccessController;
import java.security.PrivilegedActionException;
import java.security.PrivilegedExceptionAction;
import java.util.Map;

/**
 * Instantiates a typed class with Weir's own permissions. Under a {@code SecurityManager}, the
 * application code that makes the first call may not create a class loader or use reflection.
 */
final class AdapterFactory implements PrivilegedExceptionAction<Object> {
  private final Class<?> anchorClass;
  private final Map<String, String> packageMapping;
  private final String className;
  private final Object[] arguments;

  /**
   * @param anchorClass a library class, to create a new class loader, or a typed class, to reuse
   *     its class loader and package mapping
   */
  AdapterFactory(
      Class<?> anchorClass,
      Map<String, String> packageMapping,
      String className,
      Object[] arguments) {
    this.anchorClass = anchorClass;
    this.packageMapping = packageMapping;
    this.className = className;
    this.arguments = arguments;
  }

  /** Any failure but a {@link VirtualMachineError} would recur, so it counts as incompatibility. */
  @SuppressWarnings("removal")
  Object createInstance() throws IncompatibleLibraryException {
    try {
      return AccessController.doPrivileged(this);
    } catch (PrivilegedActionException | RuntimeException | LinkageError e) {
      if (e.getCause() instanceof IncompatibleLibraryException) {
        throw (IncompatibleLibraryException) e.getCause();
      }
      throw IncompatibleLibraryException.fromFailure(e);
    }
  }

  @Override
  public Object run() throws IncompatibleLibraryException, ReflectiveOperationException {
    ClassLoader anchorLoader = anchorClass.getClassLoader();
    AdapterClassLoader loader =
        anchorLoader instanceof AdapterClassLoader
            ? (AdapterClassLoader) anchorLoader
            : new AdapterClassLoader(anchorLoader, packageMapping);
    return loader.instantiate(className, arguments);
  }
}
