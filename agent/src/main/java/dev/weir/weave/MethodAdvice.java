package dev.weir.weave;

import dev.weir.bridge.WeirBridge;
import dev.weir.event.InternalErrors;
import java.lang.invoke.MethodHandles;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * Adapter code that runs on entry to and exit from a woven method. Any exception that the advice
 * throws is an internal error, and the call proceeds. To make the method throw, the advice returns
 * the exception.
 */
public abstract class MethodAdvice extends WeirBridge {
  public static final @Nullable Object[] NO_ARGUMENTS = {};

  /** HotSpot inlines no method whose signature names a class that has not been loaded. */
  @SuppressWarnings("unused")
  private static final Class<?> LOADED_FOR_INLINING = ProceedingJoinPoint.class;

  private int id = -1;

  /**
   * Returns a value for {@link #onEnter} that makes the method return {@code value} without running
   * its body.
   */
  public static Object shortCircuit(@Nullable Object value) {
    return new AtomicReference<@Nullable Object>(value);
  }

  /**
   * Returns a value for {@link #onEnter} that makes the method throw {@code thrown}, or return
   * {@code value} if that is null.
   */
  public static Object shortCircuit(@Nullable Object value, @Nullable Throwable thrown) {
    return thrown != null ? thrown : shortCircuit(value);
  }

  /**
   * Returns null, a token for {@link #onExit}, an exception to throw, or the result of {@link
   * #shortCircuit}. {@code joinPoint} is non-null only with {@link AdviceMode#REPLAYABLE}.
   */
  protected abstract @Nullable Object onEnter(
      @Nullable Object self, @Nullable Object[] arguments, @Nullable ProceedingJoinPoint joinPoint)
      throws Exception;

  /** Returns the method's return value, which is ignored with {@link AdviceMode#LEAN}. */
  protected @Nullable Object onExit(
      Object token, @Nullable Object self, @Nullable Object result, @Nullable Throwable thrown)
      throws Exception {
    return result;
  }

  /**
   * Returns false if weaving {@code className} would only report calls that the advice already
   * receives from another class.
   */
  protected boolean appliesToClass(String className) {
    return true;
  }

  /**
   * Undoes {@link #onEnter} after an internal error at any point in {@link #onExit}. The error may
   * be a stack overflow, so this must use little stack.
   */
  protected void recover(Object token, @Nullable Object self) {}

  final synchronized int getId() {
    if (id < 0) {
      id = register(this);
    }
    return id;
  }

  @Override
  public final @Nullable Object enter(
      @Nullable Object self,
      @Nullable Object[] arguments,
      @Nullable Object lookup,
      String signature)
      throws Throwable {
    ProceedingJoinPoint joinPoint = null;
    Object token;
    try {
      if (lookup != null) {
        if (ProceedingJoinPoint.isProceeding(this)) {
          return null;
        }
        joinPoint = new ProceedingJoinPoint(this, (MethodHandles.Lookup) lookup, signature);
      }
      token = onEnter(self, arguments, joinPoint);
    } catch (Throwable e) {
      reportInternalError(e);
      // The method must not run a second time.
      ProceedingJoinPoint.OriginalMethodInvoker invoker =
          joinPoint == null ? null : joinPoint.invoker;
      token =
          invoker == null || invoker.invocationCount == 0
              ? null
              : shortCircuit(invoker.value, invoker.thrown);
    }
    if (token instanceof Throwable) {
      throw (Throwable) token;
    }
    return token;
  }

  @Override
  public final @Nullable Object exit(
      Object token, @Nullable Object self, @Nullable Object result, @Nullable Throwable thrown) {
    try {
      return onExit(token, self, result, thrown);
    } catch (Throwable e) {
      recover(token, self);
      reportInternalError(e);
      return result;
    }
  }

  /** Not final: woven code calls it virtually, so each woven method has its own type profile. */
  @Override
  public @Nullable Object enterLean(@Nullable Object self) throws Throwable {
    return enter(self, NO_ARGUMENTS, null, "");
  }

  @Override
  public void exitLean(
      Object token, @Nullable Object self, @Nullable Object result, @Nullable Throwable thrown) {
    exit(token, self, result, thrown);
  }

  private void reportInternalError(Throwable error) {
    try {
      InternalErrors.report(getClass().getSimpleName(), error);
    } catch (VirtualMachineError e) {
      // The JVM is out of stack or memory. The application's code will encounter the same error.
    }
  }
}
