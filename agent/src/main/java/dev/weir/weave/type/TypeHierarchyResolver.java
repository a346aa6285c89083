package dev.weir.weave.type;

import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import net.bytebuddy.utility.OpenedClassReader;
import net.bytebuddy.utility.StreamDrainer;
import org.jspecify.annotations.Nullable;

/**
 * Reads supertypes as resources of one class loader, because they are loaded only after their
 * subtype.
 */
public final class TypeHierarchyResolver {
  public static final ClassLoader PLATFORM_LOADER =
      TypeHierarchyResolver.class.getClassLoader().getParent();

  private final ClassLoader loader;
  private final Map<String, Optional<TypeInfo>> typeCache;

  /** The class that is being woven, if it is loaded already. */
  private final @Nullable Class<?> loadedClass;

  /** Whether a requested supertype could not be read. */
  public boolean hasUnresolvedSupertype;

  public TypeHierarchyResolver(
      ClassLoader loader,
      Map<String, Optional<TypeInfo>> typeCache,
      @Nullable Class<?> loadedClass) {
    this.loadedClass = loadedClass;
    this.loader = loader;
    this.typeCache = typeCache;
  }

  /** Returns whether {@code className} is in a JDK package. */
  public static boolean isJdkName(String className) {
    return className.startsWith("java.")
        || className.startsWith("jdk.")
        || className.startsWith("sun.");
  }

  /** Returns null if {@code className} has no class file, as is the case for generated classes. */
  public @Nullable TypeInfo findType(@Nullable String className) {
    if (className == null) {
      return null;
    }
    Optional<TypeInfo> typeInfo = typeCache.get(className);
    if (typeInfo == null) {
      typeInfo = readType(className, loader);
      typeCache.put(className, typeInfo);
    }
    return typeInfo.orElse(null);
  }

  /**
   * A loader may hide a supertype that it does not import, so this falls back to the supertype's
   * defining loader.
   */
  private @Nullable TypeInfo findSupertype(String name) {
    TypeInfo typeInfo = findType(name);
    if (typeInfo == null) {
      Class<?> loadedSupertype =
          loadedClass == null ? null : getLoadedHierarchy(loadedClass).get(name);
      ClassLoader definingLoader =
          loadedSupertype == null ? null : loadedSupertype.getClassLoader();
      typeInfo =
          readType(name, definingLoader == null ? PLATFORM_LOADER : definingLoader).orElse(null);
      if (typeInfo == null) {
        hasUnresolvedSupertype = true;
      } else {
        typeCache.put(name, Optional.of(typeInfo));
      }
    }
    return typeInfo;
  }

  /** Returns {@code type} and all its supertypes, keyed by name. */
  public static Map<String, Class<?>> getLoadedHierarchy(@Nullable Class<?> type) {
    Map<String, Class<?>> classesByName = new HashMap<>();
    if (type != null) {
      classesByName.put(type.getName(), type);
      classesByName.putAll(getLoadedHierarchy(type.getSuperclass()));
      for (Class<?> implemented : type.getInterfaces()) {
        classesByName.putAll(getLoadedHierarchy(implemented));
      }
    }
    return classesByName;
  }

  /** Like {@link #findType}, but {@code sourceName} may separate a nested class with a dot. */
  public @Nullable TypeInfo findTypeBySourceName(String sourceName) {
    StringBuilder name = new StringBuilder(sourceName);
    TypeInfo typeInfo = findType(sourceName);
    for (int dot = name.lastIndexOf(".");
        typeInfo == null && dot >= 0;
        dot = name.lastIndexOf(".")) {
      name.setCharAt(dot, '$');
      typeInfo = findType(name.toString());
    }
    return typeInfo;
  }

  private static Optional<TypeInfo> readType(String className, ClassLoader loader) {
    try (InputStream input = loader.getResourceAsStream(className.replace('.', '/') + ".class")) {
      return input == null
          ? Optional.empty()
          : Optional.of(
              new TypeInfo(OpenedClassReader.of(StreamDrainer.DEFAULT.drain(input), true)));
    } catch (IOException e) {
      return Optional.empty();
    }
  }

  /**
   * Returns the names of {@code type} and all its supertypes except {@code Object}, nearest first.
   */
  public Set<String> getHierarchyNames(TypeInfo type) {
    Set<String> names = new LinkedHashSet<>();
    names.add(type.name);
    List<String> pendingNames = new ArrayList<>(type.supertypes);
    for (int i = 0; i < pendingNames.size(); i++) {
      TypeInfo next = names.add(pendingNames.get(i)) ? findSupertype(pendingNames.get(i)) : null;
      if (next != null) {
        pendingNames.addAll(next.supertypes);
      }
    }
    return names;
  }

  /** Returns the types in {@link #getHierarchyNames} whose class files are readable. */
  public List<TypeInfo> getHierarchy(TypeInfo type) {
    List<TypeInfo> hierarchy = new ArrayList<>();
    for (String name : getHierarchyNames(type)) {
      TypeInfo typeInfo = name.equals(type.name) ? type : findType(name);
      if (typeInfo != null) {
        hierarchy.add(typeInfo);
      }
    }
    return hierarchy;
  }
}
