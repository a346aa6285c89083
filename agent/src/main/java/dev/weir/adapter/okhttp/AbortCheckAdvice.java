package dev.weir.adapter.okhttp;

import dev.weir.weave.MethodAdvice;
import dev.weir.weave.ProceedingJoinPoint;
import java.io.InterruptedIOException;
import org.jspecify.annotations.Nullable;

/**
 * Prevents an aborted attempt from continuing. OkHttp treats an abort as a broken connection, and
 * would send the request again on another connection.
 */
final class AbortCheckAdvice extends MethodAdvice {
  /** True if the next step writes the request, false if it acquires a connection. */
  private final boolean isBeforeWrite;

  static MethodAdvice of(boolean isBeforeWrite) {
    return new AbortCheckAdvice(isBeforeWrite);
  }

  private AbortCheckAdvice(boolean isBeforeWrite) {
    this.isBeforeWrite = isBeforeWrite;
  }

  @Override
  protected @Nullable Object onEnter(
      @Nullable Object self,
      @Nullable Object[] arguments,
      @Nullable ProceedingJoinPoint joinPoint) {
    OkHttpAttemptState attemptState = OkHttpAttemptState.getCurrent();
    // OkHttp never tries to recover from exactly this exception type.
    return attemptState == null
            || (isBeforeWrite ? attemptState.tryBeginSend() : !attemptState.isAborted())
        ? null
        : new InterruptedIOException("timeout");
  }
}
