package dev.weir.weave.link;

import dev.weir.event.OneTimeWarnings;
import java.util.Collections;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Creates one instance of a typed adapter for each loaded copy of a library, on first use.
 *
 * <p>The instance is stored in a {@link ClassValue} on the library's own classes, so it is unloaded
 * with them. Advice must look it up for each call, and never store it in a field.
 *
 * <p>No lock is held, because it could deadlock with a class loader's. Threads that race on first
 * use may each construct an instance, and all but one are discarded. After a stack overflow, the
 * next call tries again.
 *
 * @param <T> the adapter's interface, which is in the agent's class loader and names no library
 *     type
 */
public abstract class TypedAdapterLoader<T> {
  private final String libraryName;
  private final Class<T> adapterType;
  private final String className;
  private final Object[] constructorArguments;
  private final ClassValue<Optional<T>> adapters =
      new ClassValue<Optional<T>>() {
        @Override
        protected Optional<T> computeValue(Class<?> type) {
          Class<?> anchorClass = findAnchorClass(type);
          if (anchorClass == null) {
            return Optional.empty();
          }
          return anchorClass == type ? Optional.ofNullable(load(anchorClass)) : get(anchorClass);
        }
      };

  /**
   * @param libraryName names the library in the warning about an incompatible copy
   * @param className the implementation of {@code adapterType}. It has one constructor, and is in a
   *     package named {@code typed} or below one.
   */
  protected TypedAdapterLoader(
      String libraryName, Class<T> adapterType, String className, Object... constructorArguments) {
    this.libraryName = libraryName;
    this.adapterType = adapterType;
    this.className = className;
    this.constructorArguments = constructorArguments;
  }

  /**
   * Returns the one class that identifies the copy of the library that {@code type} belongs to, or
   * null if it belongs to none. Its class loader must see every class that the adapter refers to.
   */
  protected abstract @Nullable Class<?> findAnchorClass(Class<?> type);

  /**
   * Maps each package prefix that the adapter was compiled against to its name in this copy, such
   * as {@code javax.servlet.} to {@code jakarta.servlet.}. String constants are remapped too.
   */
  protected abstract Map<String, String> getPackageMapping(Class<?> anchorClass);

  /** Returns null if {@code type} is not the library's, or if its copy is incompatible. */
  public final @Nullable T find(Class<?> type) {
    return adapters.get(type).orElse(null);
  }

  private @Nullable T load(Class<?> anchorClass) {
    AdapterFactory factory =
        new AdapterFactory(
            anchorClass, getPackageMapping(anchorClass), className, constructorArguments);
    try {
      return adapterType.cast(factory.createInstance());
    } catch (IncompatibleLibraryException e) {
      OneTimeWarnings.warnOnce(
          "calls through this version of " + libraryName + " are not guarded: " + e.getMessage());
      return null;
    }
  }

  /**
   * Creates a part of an adapter that only some versions of the library support. The adapter must
   * refer to the part by name alone, or else the part's references count as its own.
   *
   * @param partType a typed interface or class that the part implements
   * @param simpleName the part's class, in the package of {@code partType}
   * @return null if the library lacks something that the part refers to
   */
  public static <P> @Nullable P findOptionalPart(
      Class<P> partType, String simpleName, Object... constructorArguments) {
    String typeName = partType.getName();
    String partName = typeName.substring(0, typeName.lastIndexOf('.') + 1).concat(simpleName);
    AdapterFactory factory =
        new AdapterFactory(partType, Collections.emptyMap(), partName, constructorArguments);
    try {
      return partType.cast(factory.createInstance());
    } catch (IncompatibleLibraryException e) {
      return null;
    }
  }
}
