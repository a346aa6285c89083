package dev.weir.weave;

import dev.weir.weave.type.ClassFileScanner;
import dev.weir.weave.type.TypeHierarchyResolver;
import dev.weir.weave.type.TypeInfo;

/**
 * Selects the methods to weave. Runs during class loading, so it must not load application classes.
 */
public interface TypeInstrumentation {
  /** Receives the join points selected in one class. */
  interface JoinPointCollector {
    void addJoinPoint(TypeInfo.MethodInfo method, MethodAdvice advice, AdviceMode adviceMode);

    /** Requests retransformation of the supertype {@code className}, if it is already loaded. */
    void requestRetransform(String className);
  }

  /**
   * Returns whether loaded classes that are {@code className} or its subtypes must be retransformed
   * for this instrumentation.
   */
  boolean requiresRetransform(String className);

  /**
   * Like {@link #requiresRetransform}, but also true for types that an earlier version of this
   * instrumentation has handled.
   */
  default boolean matchesType(String className) {
    return requiresRetransform(className);
  }

  /**
   * Returns whether to inspect the JDK class {@code className}. All other JDK classes are skipped.
   */
  boolean includesJdkClass(String className);

  /**
   * A fast pre-filter, run on every loading class. Returns false if {@link #collectJoinPoints}
   * would find nothing.
   */
  boolean mayMatch(String className, ClassFileScanner file, TypeHierarchyResolver typeResolver);

  void collectJoinPoints(
      TypeInfo type, TypeHierarchyResolver typeResolver, JoinPointCollector collector);
}
