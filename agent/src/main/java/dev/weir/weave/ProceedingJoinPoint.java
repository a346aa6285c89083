package dev.weir.weave;

import dev.weir.engine.execution.InvocationRecord;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Invokes the original body of a woven method, from any thread and any number of times. The call is
 * non-virtual and bypasses the method's advice.
 */
public final class ProceedingJoinPoint {
  private static final MethodType SPREAD_TYPE =
      MethodType.methodType(Object.class, Object.class, Object[].class);

  /** Stored per class, so that the handles are collected with its class loader. */
  private static final ClassValue<Map<String, MethodHandle>> HANDLES =
      new ClassValue<Map<String, MethodHandle>>() {
        @Override
        protected Map<String, MethodHandle> computeValue(Class<?> type) {
          return new ConcurrentHashMap<>();
        }
      };

  /** The advice whose next entry on this thread comes from {@link OriginalMethodInvoker#call}. */
  private static final ThreadLocal<@Nullable MethodAdvice> PROCEEDING_ADVICE = new ThreadLocal<>();

  private final MethodAdvice advice;
  private final MethodHandles.Lookup lookup;

  /** The method name followed by its descriptor. */
  public final String signature;

  /** Null until the method is linked. */
  @Nullable OriginalMethodInvoker invoker;

  ProceedingJoinPoint(MethodAdvice advice, MethodHandles.Lookup lookup, String signature) {
    this.advice = advice;
    this.lookup = lookup;
    this.signature = signature;
  }

  /**
   * Returns whether {@code enteredAdvice} must be bypassed. That includes advice woven around the
   * proceeding advice, which has also seen the call already.
   */
  static boolean isProceeding(MethodAdvice enteredAdvice) {
    MethodAdvice proceedingAdvice = PROCEEDING_ADVICE.get();
    if (proceedingAdvice == enteredAdvice) {
      PROCEEDING_ADVICE.set(null);
    }
    return proceedingAdvice != null;
  }

  public Class<?> getDeclaringClass() {
    return lookup.lookupClass();
  }

  /**
   * Links the method in a separate step, so that a linkage failure is an internal error and is
   * never mistaken for a failure of the call.
   */
  public OriginalMethodInvoker linkInvoker(boolean isStatic) throws ReflectiveOperationException {
    if (invoker != null) {
      return invoker;
    }
    Map<String, MethodHandle> handles = HANDLES.get(getDeclaringClass());
    MethodHandle handle = handles.get(signature);
    if (handle == null) {
      int descriptorIndex = signature.indexOf('(');
      String name = signature.substring(0, descriptorIndex);
      MethodType type =
          MethodType.fromMethodDescriptorString(
              signature.substring(descriptorIndex), getDeclaringClass().getClassLoader());
      MethodHandle exactHandle =
          isStatic
              ? MethodHandles.dropArguments(
                  lookup.findStatic(getDeclaringClass(), name, type).asFixedArity(),
                  0,
                  Object.class)
              : lookup
                  .findSpecial(getDeclaringClass(), name, type, getDeclaringClass())
                  .asFixedArity();
      handle = exactHandle.asSpreader(Object[].class, type.parameterCount()).asType(SPREAD_TYPE);
      handles.put(signature, handle);
    }
    invoker = new OriginalMethodInvoker(advice, handle);
    return invoker;
  }

  /** The linked original method. */
  public static final class OriginalMethodInvoker extends InvocationRecord {
    private final MethodAdvice advice;
    private final MethodHandle handle;

    private OriginalMethodInvoker(MethodAdvice advice, MethodHandle handle) {
      this.advice = advice;
      this.handle = handle;
    }

    public @Nullable Object call(@Nullable Object self, @Nullable Object[] arguments)
        throws Throwable {
      PROCEEDING_ADVICE.set(advice);
      try {
        thrown = null;
        value = (Object) handle.invokeExact(self, arguments);
        return value;
      } catch (Throwable e) {
        thrown = e;
        throw e;
      } finally {
        invocationCount++;
        PROCEEDING_ADVICE.set(null);
      }
    }
  }
}
