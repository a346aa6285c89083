package dev.weir.adapter.apache;

import dev.weir.weave.MethodAdvice;
import dev.weir.weave.ProceedingJoinPoint;
import org.jspecify.annotations.Nullable;

/**
 * The code for one client that needs the library's types. The implementations are in the {@code
 * typed} packages, and {@link ApacheAdapterLoader} creates one for each loaded client class. Both
 * methods return the result of an advice: see {@link MethodAdvice#onEnter}.
 */
public abstract class ApacheAdapter {
  /** The advice token of a join point: an action to run when the woven method exits. */
  public interface ExitAction {
    /** Returns the method's new return value. {@code result} is null if the method threw. */
    @Nullable Object onMethodExit(@Nullable Object result);
  }

  /** Runs the call under its rules. Returns null if the original method is to run unchanged. */
  protected abstract @Nullable Object guardCall(ExecuteInvocation invocation)
      throws ReflectiveOperationException;

  /**
   * Runs when an attempt of this client reaches a join point. Returns null for a {@code type} that
   * the client does not use.
   *
   * @param joinPoint null unless {@link ApacheJoinPoint#reinvokesMethod} is true for {@code type}
   */
  protected abstract @Nullable Object onJoinPoint(
      ApacheJoinPoint type,
      ApacheAttemptState attemptState,
      Object self,
      @Nullable Object[] arguments,
      @Nullable ProceedingJoinPoint joinPoint)
      throws ReflectiveOperationException;

  /**
   * Invokes the woven method with {@code arguments}, and returns its result or exception as an
   * advice result.
   */
  public static Object reinvokeMethod(
      ProceedingJoinPoint.OriginalMethodInvoker originalMethod,
      Object self,
      @Nullable Object[] arguments,
      ExitAction exitAction) {
    Object result;
    try {
      result = originalMethod.call(self, arguments);
    } catch (Throwable e) {
      return e;
    }
    return MethodAdvice.shortCircuit(exitAction.onMethodExit(result));
  }
}
