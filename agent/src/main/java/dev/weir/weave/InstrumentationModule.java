package dev.weir.weave;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The pointcuts of one library, declared by name only. The advice for each role {@code R} is
 * created when the first method is woven for that role, so no advice class is loaded for a library
 * that the application does not use.
 */
public abstract class InstrumentationModule<R> {
  public final List<MethodPointcut> pointcuts = new ArrayList<>();

  private final @Nullable RelocationDetector relocationDetector;
  private final String constantPoolMarker;
  private final Map<R, MethodAdvice> adviceByRole = new HashMap<>();

  /**
   * @param relocationDetector null if type names are fully qualified and never relocated
   * @param constantPoolMarker a substring of the library's internal type names. An override in a
   *     class file without it can only delegate to its superclass, so that class's supertypes are
   *     not read.
   */
  protected InstrumentationModule(
      @Nullable RelocationDetector relocationDetector, String constantPoolMarker) {
    this.constantPoolMarker = constantPoolMarker;
    this.relocationDetector = relocationDetector;
  }

  /**
   * Creates the advice for {@code role}. Runs while a library class is loading, so it must not load
   * library classes. Obtain the advice from a factory method that returns {@code MethodAdvice}: the
   * verifier would load any class that is instantiated here.
   */
  protected abstract MethodAdvice createAdvice(R role) throws ReflectiveOperationException;

  /**
   * Returns whether a JDK class that a pointcut names is itself woven. Other JDK classes never are,
   * even if they are its subtypes. Advice on a method that Weir itself calls must detect reentry.
   */
  protected boolean weavesJdkTypes() {
    return true;
  }

  /**
   * Adds a pointcut for instance methods. {@code typeName} is relative to the library's root
   * package, and {@code ~} in a descriptor is a placeholder for that root.
   */
  protected final void addPointcut(
      R role, AdviceMode adviceMode, String typeName, String... signaturePrefixes) {
    addMethodPointcut(role, adviceMode, false, typeName, signaturePrefixes);
  }

  /** Like {@link #addPointcut}, for static methods. The advice receives null as {@code self}. */
  protected final void addStaticPointcut(
      R role, AdviceMode adviceMode, String typeName, String... signaturePrefixes) {
    addMethodPointcut(role, adviceMode, true, typeName, signaturePrefixes);
  }

  private void addMethodPointcut(
      R role,
      AdviceMode adviceMode,
      boolean isStatic,
      String typeName,
      String[] signaturePrefixes) {
    Supplier<MethodAdvice> adviceSupplier =
        new Supplier<MethodAdvice>() {
          @Override
          public MethodAdvice get() {
            return getAdvice(role);
          }
        };
    pointcuts.add(
        new MethodPointcut(
            relocationDetector,
            constantPoolMarker,
            typeName,
            adviceSupplier,
            adviceMode,
            isStatic,
            weavesJdkTypes(),
            signaturePrefixes));
  }

  protected final synchronized MethodAdvice getAdvice(R role) {
    MethodAdvice advice = adviceByRole.get(role);
    if (advice == null) {
      try {
        advice = createAdvice(role);
      } catch (ReflectiveOperationException e) {
        throw new IllegalStateException(e);
      }
      adviceByRole.put(role, advice);
    }
    return advice;
  }
}
