package dev.weir.weave;

import dev.weir.event.AgentLogger;
import dev.weir.event.InternalErrors;
import dev.weir.weave.type.ClassFileScanner;
import dev.weir.weave.type.TypeHierarchyResolver;
import dev.weir.weave.type.TypeInfo;
import java.lang.instrument.ClassFileTransformer;
import java.security.ProtectionDomain;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.WeakHashMap;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Inspects every loading class, and skips most based on the class name or method names. Uses no
 * lambdas: linking one loads classes, possibly those being transformed.
 */
final class WeavingTransformer implements ClassFileTransformer {
  private static final ClassLoader AGENT_LOADER = WeavingTransformer.class.getClassLoader();

  private final Weaver weaver;
  private final Map<ClassLoader, Map<String, Optional<TypeInfo>>> typeCaches = new WeakHashMap<>();

  volatile List<TypeInstrumentation> instrumentations = Collections.emptyList();

  WeavingTransformer(Weaver weaver) {
    this.weaver = weaver;
  }

  /**
   * Returns false for Weir's classes, and for JDK classes that none of {@code instrumentations}
   * includes.
   */
  static boolean isEligible(
      @Nullable ClassLoader loader, String name, List<TypeInstrumentation> instrumentations) {
    // The launcher and the typed adapters are in other class loaders.
    if (loader == AGENT_LOADER
        || name.startsWith("dev.weir.launch.")
        || name.startsWith("dev.weir.adapter.")) {
      return false;
    }
    if (!isJdkClass(loader, name)) {
      return true;
    }
    for (int i = 0; i < instrumentations.size(); i++) {
      if (instrumentations.get(i).includesJdkClass(name)) {
        return true;
      }
    }
    return false;
  }

  /**
   * Legacy applications install drivers next to the JDK's classes, so the loader alone is not
   * sufficient.
   */
  private static boolean isJdkClass(@Nullable ClassLoader loader, String name) {
    return (loader == null || loader == TypeHierarchyResolver.PLATFORM_LOADER)
        && (TypeHierarchyResolver.isJdkName(name)
            || name.startsWith("javax.")
            || name.startsWith("com.sun."));
  }

  @Override
  public byte @Nullable [] transform(
      @Nullable ClassLoader loader,
      @Nullable String internalName,
      @Nullable Class<?> redefinedClass,
      @Nullable ProtectionDomain domain,
      byte[] bytes) {
    List<TypeInstrumentation> activeInstrumentations = instrumentations;
    if (internalName == null || activeInstrumentations.isEmpty()) {
      return null;
    }
    String name = internalName.replace('/', '.');
    if (!isEligible(loader, name, activeInstrumentations)) {
      return null;
    }
    try {
      TypeHierarchyResolver typeResolver =
          createTypeResolver(
              loader == null ? TypeHierarchyResolver.PLATFORM_LOADER : loader, redefinedClass);
      byte[] wovenBytes = weave(typeResolver, name, bytes, activeInstrumentations);
      if (redefinedClass == null) {
        if (typeResolver.hasUnresolvedSupertype) {
          weaver.deferredRetransformer.add(name);
        }
        weaver.awaitPendingRetransforms();
      }
      return wovenBytes;
    } catch (Throwable e) {
      InternalErrors.report("weaving", e);
      AgentLogger.warn("cannot weave " + name + ", so its calls are not guarded: " + e);
      return null;
    }
  }

  private byte @Nullable [] weave(
      TypeHierarchyResolver typeResolver,
      String name,
      byte[] bytes,
      List<TypeInstrumentation> activeInstrumentations) {
    ClassFileScanner file = new ClassFileScanner(bytes);

    SelectedJoinPoints selection = null;
    for (int i = 0; i < activeInstrumentations.size(); i++) {
      if (activeInstrumentations.get(i).mayMatch(name, file, typeResolver)) {
        if (selection == null) {
          selection = new SelectedJoinPoints(new TypeInfo(file.reader));
        }
        activeInstrumentations.get(i).collectJoinPoints(selection.type, typeResolver, selection);
      }
    }
    return selection == null || selection.joinPoints.isEmpty()
        ? null
        : AdviceClassVisitor.rewrite(file, selection.joinPoints);
  }

  private TypeHierarchyResolver createTypeResolver(
      ClassLoader loader, @Nullable Class<?> redefinedClass) {
    synchronized (typeCaches) {
      Map<String, Optional<TypeInfo>> typeCache = typeCaches.get(loader);
      if (typeCache == null) {
        typeCache = new ConcurrentHashMap<>();
        typeCaches.put(loader, typeCache);
      }
      return new TypeHierarchyResolver(loader, typeCache, redefinedClass);
    }
  }

  private final class SelectedJoinPoints implements TypeInstrumentation.JoinPointCollector {
    final TypeInfo type;
    final List<JoinPoint> joinPoints = new ArrayList<>();

    SelectedJoinPoints(TypeInfo type) {
      this.type = type;
    }

    @Override
    public void addJoinPoint(
        TypeInfo.MethodInfo method, MethodAdvice advice, AdviceMode adviceMode) {
      if (!advice.appliesToClass(type.name)) {
        return;
      }
      JoinPoint added = new JoinPoint(method, advice.getId(), adviceMode);
      for (int i = 0; i < joinPoints.size(); i++) {
        JoinPoint existing = joinPoints.get(i);
        // Advice that selects a method twice is woven once.
        if (existing.method.equals(method) && existing.adviceId == added.adviceId) {
          joinPoints.set(i, existing.mergeWith(added));
          return;
        }
      }
      joinPoints.add(added);
    }

    @Override
    public void requestRetransform(String className) {
      weaver.requestRetransform(className);
    }
  }
}
