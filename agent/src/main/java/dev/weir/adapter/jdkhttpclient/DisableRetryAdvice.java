package dev.weir.adapter.jdkhttpclient;

import dev.weir.adapter.spi.ReflectionUtils;
import dev.weir.adapter.spi.WeakIdentityMap;
import dev.weir.weave.MethodAdvice;
import dev.weir.weave.ProceedingJoinPoint;
import java.lang.reflect.Field;
import org.jspecify.annotations.Nullable;

/** Disables the client's built-in retry of a failed request during Weir's retries. */
final class DisableRetryAdvice extends MethodAdvice {

  private final WeakIdentityMap<Boolean> retryAttemptHandlers = new WeakIdentityMap<>();
  private volatile @Nullable Field responseHandlerField;

  private DisableRetryAdvice() {}

  static MethodAdvice of() {
    return new DisableRetryAdvice();
  }

  /** Disables the built-in retry for the exchange whose body handler is {@code handler}. */
  void disableRetry(Object handler) {
    retryAttemptHandlers.put(handler, true);
  }

  @Override
  protected @Nullable Object onEnter(
      @Nullable Object self, @Nullable Object[] arguments, @Nullable ProceedingJoinPoint joinPoint)
      throws ReflectiveOperationException {
    if (self == null || retryAttemptHandlers.isEmpty()) {
      return null;
    }
    Field field = responseHandlerField;
    if (field == null) {

      field = ReflectionUtils.requireField(self.getClass(), "responseHandler");
      responseHandlerField = field;
    }
    return retryAttemptHandlers.get(field.get(self)) == null ? null : shortCircuit(false);
  }
}
