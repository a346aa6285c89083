package dev.weir.bench;

import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.IntSupplier;

/** A kind of guard, with a check that an implementation of it rejects calls. */
enum GuardKind {
  LIMIT {
    @Override
    void verifyRejects(Function<Capacity, GuardedCall> factory) {
      awaitRejection(
          factory.apply(new Capacity(10, Capacity.UNLIMITED.getMaxConcurrency())), () -> 0);
    }
  },
  BREAKER {
    @Override
    void verifyRejects(Function<Capacity, GuardedCall> factory) {
      awaitRejection(
          factory.apply(Capacity.UNLIMITED),
          () -> {
            throw new ArithmeticException();
          });
    }
  },
  CONCURRENCY {
    @Override
    void verifyRejects(Function<Capacity, GuardedCall> factory) {
      GuardedCall guardedCall = factory.apply(new Capacity(Capacity.UNLIMITED.getRate(), 1));
      // Use another thread, because Weir lets a recursive call share its caller's permit.
      guardedCall.call(() -> {
        CompletableFuture.runAsync(() -> awaitRejection(guardedCall, () -> 0)).join();
        return 0;
      });
    }
  };

  abstract void verifyRejects(Function<Capacity, GuardedCall> factory);

  final void awaitRejection(GuardedCall guardedCall, IntSupplier work) {
    BenchmarkChecks.waitUntil(
        this + " rejected a call",
        () -> {
          try {
            return BenchmarkChecks.isRejected(() -> guardedCall.call(work));
          } catch (ArithmeticException e) {
            // The failure that the breaker check throws deliberately.
            return false;
          }
        });
  }
}
