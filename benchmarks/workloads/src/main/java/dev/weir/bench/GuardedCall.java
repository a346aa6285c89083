package dev.weir.bench;

import java.util.concurrent.RejectedExecutionException;
import java.util.function.BooleanSupplier;
import java.util.function.IntSupplier;

/** Calls {@link App#run} under one library's guards. */
interface GuardedCall {
  /** Throws {@link RejectedExecutionException} if a guard rejects the call. */
  int call(IntSupplier work);

  static GuardedCall withLimiter(BooleanSupplier limiter) {
    return work -> {
      BenchmarkChecks.requireAdmitted(limiter.getAsBoolean());
      return App.run(work);
    };
  }
}
