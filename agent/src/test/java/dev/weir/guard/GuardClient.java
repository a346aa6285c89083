package dev.weir.guard;

import java.util.concurrent.Semaphore;
import java.util.function.Supplier;

/** Calls whichever guard is current, with one key, as the engine would. */
public final class GuardClient {
  private static final int MAX_CALLS = 5_000_000;

  private final Supplier<? extends Guard> guard;
  private final String keyValue;
  private final long keyHash;
  private final int stripe;

  public GuardClient(Supplier<? extends Guard> guard, String keyValue, int stripe) {
    this.guard = guard;
    this.keyValue = keyValue;
    this.stripe = stripe;
    keyHash = KeyHash.hashPart(0, keyValue);
  }

  /** Requests a permit, and waits for the decision if the limit is distributed. */
  public static boolean acquire(Guard guard, Permit permit) {
    boolean admitted = guard.tryAcquire(permit);
    PendingAcquire pendingAcquire = permit.pendingAcquire;
    if (pendingAcquire == null) {
      return admitted;
    }
    permit.pendingAcquire = null;
    Semaphore completion = new Semaphore(0);
    while (pendingAcquire.poll(completion::release) > 0) {
      completion.acquireUninterruptibly();
    }
    return pendingAcquire.applyDecision(permit);
  }

  public Permit createPermit() {
    Permit permit = new Permit(stripe);
    permit.key = keyHash;
    permit.keyParts = new String[] {keyValue};
    permit.tier = guard.get().partition.findTierNumber(keyValue);
    return permit;
  }

  public boolean tryCall() {
    return acquire(guard.get(), createPermit());
  }

  /** Asserts that a call is admitted, and returns its permit. */
  public Permit assertAdmitted() {
    return assertDecision(true);
  }

  /** Asserts that a call is rejected, and returns its permit. */
  public Permit assertRejected() {
    return assertDecision(false);
  }

  private Permit assertDecision(boolean expected) {
    Permit permit = createPermit();
    if (acquire(guard.get(), permit) != expected) {
      throw new AssertionError(
          expected ? guard.get().describeRejection(permit) : keyValue + " was admitted");
    }
    return permit;
  }

  /** Returns how many of {@code callCount} calls are admitted. */
  public int attemptCalls(int callCount) {
    int admittedCount = 0;
    for (int i = 0; i < callCount; i++) {
      admittedCount += tryCall() ? 1 : 0;
    }
    return admittedCount;
  }

  /** Returns how many calls are admitted before the first rejection. */
  public int callUntilRejected() {
    int admittedCount = 0;
    while (admittedCount < MAX_CALLS && tryCall()) {
      admittedCount++;
    }
    return admittedCount;
  }

  /** Returns the estimated wait of the last of {@code callCount} calls. */
  public long estimateWaitNanos(int callCount) {
    Permit permit = createPermit();
    if (!guard.get().estimateWait(permit, callCount)) {
      throw new AssertionError("waiting cannot lead to admission for key " + keyValue);
    }
    return permit.retryAfterNanos;
  }
}
