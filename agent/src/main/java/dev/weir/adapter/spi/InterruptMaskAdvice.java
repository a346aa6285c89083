package dev.weir.adapter.spi;

import dev.weir.engine.context.TimeoutInterruptScope;
import dev.weir.weave.MethodAdvice;
import dev.weir.weave.ProceedingJoinPoint;
import org.jspecify.annotations.Nullable;

/** Masks the interrupt of a {@link TimeoutInterruptScope} while the woven method runs. */
public class InterruptMaskAdvice extends MethodAdvice {
  @Override
  protected final @Nullable Object onEnter(
      @Nullable Object self,
      @Nullable Object[] arguments,
      @Nullable ProceedingJoinPoint joinPoint) {
    return TimeoutInterruptScope.mask();
  }

  @Override
  protected final @Nullable Object onExit(
      Object token, @Nullable Object self, @Nullable Object result, @Nullable Throwable thrown) {
    ((TimeoutInterruptScope) token).unmask();
    return result;
  }
}
