package dev.weir.adapter.okhttp;

import dev.weir.event.OneTimeWarnings;
import dev.weir.weave.MethodAdvice;
import dev.weir.weave.ProceedingJoinPoint;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Logs a warning for an OkHttp version that has no interceptor chain to weave. */
final class UnsupportedVersionAdvice extends MethodAdvice {
  static MethodAdvice create() {
    return new UnsupportedVersionAdvice();
  }

  private UnsupportedVersionAdvice() {}

  @Override
  protected @Nullable Object onEnter(
      @Nullable Object self,
      @Nullable Object[] arguments,
      @Nullable ProceedingJoinPoint joinPoint) {
    OneTimeWarnings.warnOnce(
        "calls through an OkHttp older than 3.4 are not guarded: "
            + Objects.requireNonNull(self).getClass().getName());
    return null;
  }
}
