package dev.weir.adapter.okhttp;

import dev.weir.weave.MethodAdvice;
import dev.weir.weave.ProceedingJoinPoint;
import org.jspecify.annotations.Nullable;

/**
 * Propagates the caller's time limits, inbound request and record of writes to the dispatcher's
 * thread.
 */
final class EnqueueAdvice extends MethodAdvice {
  private final OkHttpAdapterLoader adapters;

  static MethodAdvice of(MethodAdvice proceedAdvice) {
    return new EnqueueAdvice(((ProceedAdvice) proceedAdvice).adapters);
  }

  private EnqueueAdvice(OkHttpAdapterLoader adapters) {
    this.adapters = adapters;
  }

  @Override
  protected @Nullable Object onEnter(
      @Nullable Object call,
      @Nullable Object[] arguments,
      @Nullable ProceedingJoinPoint joinPoint) {
    OkHttpAdapter adapter = call == null ? null : adapters.find(call.getClass());
    if (call != null && adapter != null) {
      adapter.captureContext(call);
    }
    return null;
  }
}
