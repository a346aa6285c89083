package dev.weir.weave;

import dev.weir.weave.type.TypeHierarchyResolver;
import dev.weir.weave.type.TypeInfo;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.jspecify.annotations.Nullable;

/**
 * Tracks the root packages of one library: the original ones, and those that shaded jars have
 * relocated it to. Each root ends with a dot, and the library's type names are relative to it.
 *
 * <p>A matching name is not sufficient, because applications and other libraries reuse names. A
 * root is accepted once a class loader has the library's marker classes under it, which happens
 * before any of the library's advice runs.
 */
public final class RelocationDetector {
  private final List<String> packageKeywords;
  private final String[] markerClasses;
  private final CopyOnWriteArrayList<String> roots;

  /**
   * @param defaultRoots the library's original root packages, separated by spaces
   * @param packageKeywords keywords separated by spaces, one of which the last segment of any other
   *     root must contain. A root that is not named after the library probably contains other code
   *     too.
   * @param markerClasses types that every copy contains, even if minimized, each with a method that
   *     it declares: {@code http.HttpServletRequest#getRequestURI}
   */
  public RelocationDetector(String defaultRoots, String packageKeywords, String... markerClasses) {
    this.packageKeywords = Arrays.asList(packageKeywords.split(" ", -1));
    this.markerClasses = markerClasses;
    roots = new CopyOnWriteArrayList<>(defaultRoots.split(" ", -1));
  }

  /** Returns the root package of {@code type}, or null if it does not belong to the library. */
  public @Nullable String findRootPackage(Class<?> type) {
    String name = type.getName();
    String longestMatch = null;
    for (int i = 0; i < roots.size(); i++) {
      String root = roots.get(i);
      if (name.startsWith(root)
          && (longestMatch == null || root.length() > longestMatch.length())) {
        longestMatch = root;
      }
    }
    return longestMatch;
  }

  /**
   * Returns the root under which {@code className} would be {@code relativeTypeName}, based on the
   * name only, or null if there is none.
   */
  @Nullable String findRootPackageByName(String className, String relativeTypeName) {
    int dotIndex = className.length() - relativeTypeName.length() - 1;
    if (dotIndex <= 0
        || className.charAt(dotIndex) != '.'
        || !className.endsWith(relativeTypeName)) {
      return null;
    }
    String lastSegment =
        className.substring(className.lastIndexOf('.', dotIndex - 1) + 1, dotIndex);
    for (int i = 0; i < packageKeywords.size(); i++) {
      if (lastSegment.contains(packageKeywords.get(i))) {
        return className.substring(0, dotIndex + 1);
      }
    }
    return null;
  }

  boolean verifyRootPackage(String root, TypeHierarchyResolver typeResolver) {
    if (roots.contains(root)) {
      return true;
    }
    for (String markerClass : markerClasses) {
      int separatorIndex = markerClass.indexOf('#');
      TypeInfo type = typeResolver.findType(root.concat(markerClass.substring(0, separatorIndex)));
      if (type == null || !declaresMethod(type, markerClass.substring(separatorIndex + 1))) {
        return false;
      }
    }
    roots.addIfAbsent(root);
    return true;
  }

  private static boolean declaresMethod(TypeInfo type, String name) {
    for (TypeInfo.MethodInfo method : type.methods) {
      if (method.name.equals(name)) {
        return true;
      }
    }
    return false;
  }
}
