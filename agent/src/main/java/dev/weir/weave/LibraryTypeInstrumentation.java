package dev.weir.weave;

import dev.weir.weave.type.ClassFileScanner;
import dev.weir.weave.type.TypeHierarchyResolver;
import dev.weir.weave.type.TypeInfo;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Combines many pointcuts, so that testing a loading class takes one map lookup per method. */
public final class LibraryTypeInstrumentation implements TypeInstrumentation {
  private final Map<String, List<MethodPointcut>> pointcutsBySimpleName = new HashMap<>();
  private final Set<String> jdkTypeNames = new HashSet<>();
  private final Map<String, List<String>> markersByMethodName = new HashMap<>();

  public LibraryTypeInstrumentation(Collection<MethodPointcut> pointcuts) {
    for (MethodPointcut pointcut : pointcuts) {
      addDistinct(pointcutsBySimpleName, getSimpleName(pointcut.typeName), pointcut);
      if (pointcut.weavesJdkTypes) {
        jdkTypeNames.add(pointcut.typeName);
      }
      for (String method : pointcut.signaturePrefixes) {
        addDistinct(
            markersByMethodName,
            method.substring(0, method.indexOf('(')),
            pointcut.constantPoolMarker);
      }
    }
  }

  private static <V> void addDistinct(Map<String, List<V>> lists, String key, V value) {
    List<V> list = lists.get(key);
    if (list == null) {
      list = new ArrayList<>();
      lists.put(key, list);
    }
    if (!list.contains(value)) {
      list.add(value);
    }
  }

  private static String getSimpleName(String className) {
    return className.substring(className.lastIndexOf('.') + 1);
  }

  @Override
  public boolean requiresRetransform(String className) {
    List<MethodPointcut> pointcuts = pointcutsBySimpleName.get(getSimpleName(className));
    for (int i = 0; pointcuts != null && i < pointcuts.size(); i++) {
      if (pointcuts.get(i).findRootPackage(className) != null) {
        return true;
      }
    }
    return false;
  }

  @Override
  public boolean includesJdkClass(String className) {
    return jdkTypeNames.contains(className);
  }

  @Override
  public boolean mayMatch(
      String className, ClassFileScanner file, TypeHierarchyResolver typeResolver) {
    // Most classes have no method of a pointcut's name, and for them nothing is allocated here.
    Set<String> markers = null;
    for (String method : file.methodNames) {
      List<String> methodMarkers = markersByMethodName.get(method);
      if (methodMarkers != null) {
        markers = markers == null ? new HashSet<>() : markers;
        markers.addAll(methodMarkers);
      }
    }
    if (markers == null) {
      return false;
    }
    for (String marker : markers) {
      if (file.constantPoolContains(marker)) {
        return true;
      }
    }
    return requiresRetransform(className);
  }

  @Override
  public void collectJoinPoints(
      TypeInfo type, TypeHierarchyResolver typeResolver, JoinPointCollector collector) {
    for (String supertype : typeResolver.getHierarchyNames(type)) {
      List<MethodPointcut> pointcuts = pointcutsBySimpleName.get(getSimpleName(supertype));
      for (int i = 0; pointcuts != null && i < pointcuts.size(); i++) {
        pointcuts.get(i).collectJoinPoints(type, supertype, typeResolver, collector);
      }
    }
  }
}
