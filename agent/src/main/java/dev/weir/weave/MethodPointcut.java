package dev.weir.weave;

import dev.weir.weave.type.TypeHierarchyResolver;
import dev.weir.weave.type.TypeInfo;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Methods of a library or JDK type. An instance method is woven in every subtype that declares it,
 * and a static method only in the type itself.
 */
public final class MethodPointcut {
  private final @Nullable RelocationDetector relocationDetector;
  final String constantPoolMarker;
  final String typeName;
  public final Supplier<MethodAdvice> adviceSupplier;
  final AdviceMode adviceMode;
  private final boolean isStatic;
  final boolean weavesJdkTypes;

  /**
   * Each is a method name followed by a prefix of its descriptor, such as {@code close()} or {@code
   * execute(}.
   */
  final List<String> signaturePrefixes;

  MethodPointcut(
      @Nullable RelocationDetector relocationDetector,
      String constantPoolMarker,
      String typeName,
      Supplier<MethodAdvice> adviceSupplier,
      AdviceMode adviceMode,
      boolean isStatic,
      boolean weavesJdkTypes,
      String[] signaturePrefixes) {
    this.relocationDetector = relocationDetector;
    this.constantPoolMarker = constantPoolMarker;
    this.typeName = typeName;
    this.adviceSupplier = adviceSupplier;
    this.adviceMode = adviceMode;
    this.isStatic = isStatic;
    this.weavesJdkTypes = weavesJdkTypes;
    this.signaturePrefixes = Arrays.asList(signaturePrefixes);
  }

  /**
   * Returns the part of {@code className} that precedes {@link #typeName}, or null if the name does
   * not match.
   */
  @Nullable String findRootPackage(String className) {
    if (relocationDetector != null) {
      return relocationDetector.findRootPackageByName(className, typeName);
    }
    return className.equals(typeName) ? "" : null;
  }

  /**
   * Collects the matching methods of {@code typeInfo}, if {@code supertype} is this pointcut's
   * type.
   */
  void collectJoinPoints(
      TypeInfo typeInfo,
      String supertype,
      TypeHierarchyResolver typeResolver,
      TypeInstrumentation.JoinPointCollector collector) {
    String root = findRootPackage(supertype);
    if (root == null
        || (isStatic && !supertype.equals(typeInfo.name))
        || (relocationDetector != null
            && !relocationDetector.verifyRootPackage(root, typeResolver))) {
      return;
    }
    List<String> prefixes = new ArrayList<>();
    for (String prefix : signaturePrefixes) {
      prefixes.add(prefix.replace("~", root.replace('.', '/')));
    }
    for (TypeInfo.MethodInfo method : typeInfo.methods) {
      if (method.hasSourceBody() && method.isStatic() == isStatic && matches(method, prefixes)) {
        collector.addJoinPoint(method, adviceSupplier.get(), adviceMode);
      }
    }
  }

  private static boolean matches(TypeInfo.MethodInfo method, List<String> prefixes) {
    String signature = method.name + method.descriptor;
    for (String prefix : prefixes) {
      if (signature.startsWith(prefix)) {
        return true;
      }
    }
    return false;
  }
}
