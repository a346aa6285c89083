package dev.weir.weave;

import dev.weir.event.AgentLogger;
import dev.weir.time.DaemonThreadFactory;
import dev.weir.weave.type.TypeHierarchyResolver;
import java.lang.instrument.Instrumentation;
import java.lang.instrument.UnmodifiableClassException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Keeps both loaded and future classes woven for the current instrumentations. */
public final class Weaver {
  /** How long a loading class waits for its superclass to be woven. */
  private static final long RETRANSFORM_TIMEOUT_MILLIS = 1000;

  private final Instrumentation instrumentation;
  private final WeavingTransformer transformer;
  private final Set<String> pendingRetransforms = ConcurrentHashMap.newKeySet();

  final DeferredRetransformer deferredRetransformer = new DeferredRetransformer(this);

  public Weaver(Instrumentation instrumentation) {
    this.instrumentation = instrumentation;
    transformer = new WeavingTransformer(this);
    // Preload the classes that the transformer's first steps use, before any class load depends on
    // them.
    WeavingTransformer.isEligible(null, "java.lang.Object", transformer.instrumentations);
    instrumentation.addTransformer(transformer, true);
  }

  /**
   * Applies {@code instrumentations} to future class loads, and returns after retransforming the
   * loaded classes that {@code added} requires. Code woven for a removed instrumentation remains as
   * a no-op.
   */
  public void apply(List<TypeInstrumentation> instrumentations, List<TypeInstrumentation> added) {
    transformer.instrumentations = instrumentations;
    if (added.isEmpty()) {
      return;
    }
    IdentityHashMap<Class<?>, Boolean> resultCache = new IdentityHashMap<>();
    List<Class<?>> staleClasses = new ArrayList<>();
    for (Class<?> loadedClass : instrumentation.getAllLoadedClasses()) {
      if (canWeave(loadedClass) && requiresRetransform(added, loadedClass, resultCache)) {
        staleClasses.add(loadedClass);
      }
    }
    retransform(staleClasses);
    runPendingRetransforms();
  }

  private boolean canWeave(Class<?> loadedClass) {
    return WeavingTransformer.isEligible(
            loadedClass.getClassLoader(), loadedClass.getName(), transformer.instrumentations)
        && instrumentation.isModifiableClass(loadedClass)
        // Java 8 reports lambda classes as modifiable, but retransforming them breaks them.
        && loadedClass.getName().indexOf('/') < 0;
  }

  private static boolean requiresRetransform(
      List<TypeInstrumentation> instrumentations,
      @Nullable Class<?> type,
      IdentityHashMap<Class<?>, Boolean> resultCache) {
    if (type == null) {
      return false;
    }
    Boolean cachedResult = resultCache.get(type);
    if (cachedResult != null) {
      return cachedResult;
    }
    boolean isRequired = requiresRetransform(instrumentations, type.getSuperclass(), resultCache);
    for (TypeInstrumentation typeInstrumentation : instrumentations) {
      isRequired = isRequired || typeInstrumentation.requiresRetransform(type.getName());
    }
    for (Class<?> implemented : type.getInterfaces()) {
      isRequired = isRequired || requiresRetransform(instrumentations, implemented, resultCache);
    }
    resultCache.put(type, isRequired);
    return isRequired;
  }

  /**
   * Retransforms the classes in {@code classNames} that an instrumentation matches. Returns the
   * names of those that are loaded.
   */
  Set<String> retransformMatching(Set<String> classNames) {
    Set<String> foundNames = new HashSet<>();
    List<Class<?>> staleClasses = new ArrayList<>();
    for (Class<?> loadedClass : findLoadedClasses(classNames)) {
      foundNames.add(loadedClass.getName());
      if (canWeave(loadedClass) && matchesAnyInstrumentation(loadedClass)) {
        staleClasses.add(loadedClass);
      }
    }
    retransform(staleClasses);
    runPendingRetransforms();
    return foundNames;
  }

  private List<Class<?>> findLoadedClasses(Set<String> classNames) {
    List<Class<?>> foundClasses = new ArrayList<>();
    for (Class<?> loadedClass : instrumentation.getAllLoadedClasses()) {
      if (classNames.contains(loadedClass.getName())) {
        foundClasses.add(loadedClass);
      }
    }
    return foundClasses;
  }

  private boolean matchesAnyInstrumentation(Class<?> loadedClass) {
    for (String supertype : TypeHierarchyResolver.getLoadedHierarchy(loadedClass).keySet()) {
      for (TypeInstrumentation typeInstrumentation : transformer.instrumentations) {
        if (typeInstrumentation.matchesType(supertype)) {
          return true;
        }
      }
    }
    return false;
  }

  /**
   * Retransforms in one batch, so that the JVM pauses once. If the batch fails, bisects it to
   * isolate the failing class.
   */
  private void retransform(List<Class<?>> staleClasses) {
    List<Class<?>> classes = new ArrayList<>();
    for (Class<?> loadedClass : staleClasses) {
      if (!StoppedClassLoaderDetector.isStoppedTomcatLoader(loadedClass.getClassLoader())) {
        classes.add(loadedClass);
      }
    }
    if (classes.isEmpty()) {
      return;
    }
    try {
      instrumentation.retransformClasses(classes.toArray(new Class<?>[0]));
    } catch (UnmodifiableClassException | RuntimeException | LinkageError | InternalError e) {
      if (classes.size() > 1) {
        retransform(classes.subList(0, classes.size() / 2));
        retransform(classes.subList(classes.size() / 2, classes.size()));
      } else if (!StoppedClassLoaderDetector.isClassFileMissing(classes.get(0))) {
        AgentLogger.warn(
            "cannot weave " + classes.get(0).getName() + ", so its calls are not guarded: " + e);
      }
    }
  }

  void requestRetransform(String className) {
    pendingRetransforms.add(className);
  }

  /**
   * A thread inside the transformer cannot retransform, so another thread does. The wait has a
   * timeout, because that thread may need a class loader lock that this thread holds.
   */
  void awaitPendingRetransforms() {
    if (pendingRetransforms.isEmpty()) {
      return;
    }
    Runnable task =
        new Runnable() {
          @Override
          public void run() {
            runPendingRetransforms();
          }
        };
    Thread thread = new DaemonThreadFactory("weaver").newThread(task);
    thread.start();
    try {
      thread.join(RETRANSFORM_TIMEOUT_MILLIS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private void runPendingRetransforms() {
    while (!pendingRetransforms.isEmpty()) {
      Set<String> classNames = new HashSet<>(pendingRetransforms);
      pendingRetransforms.removeAll(classNames);
      List<Class<?>> staleClasses = new ArrayList<>();
      for (Class<?> loadedClass : findLoadedClasses(classNames)) {
        if (canWeave(loadedClass)) {
          staleClasses.add(loadedClass);
        }
      }
      retransform(staleClasses);
    }
  }
}
