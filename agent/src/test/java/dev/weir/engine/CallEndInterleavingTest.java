package dev.weir.engine;

import static dev.weir.testing.ModelChecker.exploreInterleavings;
import static dev.weir.testing.ModelChecker.runConcurrently;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.weir.engine.admission.CallPermits;
import dev.weir.engine.admission.DetachedCall;
import dev.weir.engine.admission.PermitWaiter;
import dev.weir.engine.execution.Attempt;
import dev.weir.engine.plan.CallAttributes;
import dev.weir.engine.plan.GuardChain;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

/**
 * Checks that a call ends once and that its waiters are notified, under every thread interleaving.
 */
class CallEndInterleavingTest extends EngineFixture {
  private GuardChain loadChain(String guards) {
    loadRules(formatBuyRule(guards));
    return BUY.matchChain(engine.getRules());
  }

  private static CallPermits createPermits(GuardChain chain) {
    CallPermits call = new CallPermits(0);
    call.begin(chain);
    return call;
  }

  @Test
  void abortNeverRunsAfterAttemptExits() {
    exploreInterleavings(() -> {
      Attempt attempt = new Attempt(engine);
      AtomicBoolean exited = new AtomicBoolean();
      AtomicInteger lateAbortCount = new AtomicInteger();
      boolean[] stopped = new boolean[2];
      runConcurrently(
          () -> {
            attempt.setAbortAction(() -> lateAbortCount.addAndGet(exited.get() ? 1 : 0));
            stopped[0] = attempt.finishAndAwaitAbort();
            exited.set(true);
          },
          () -> stopped[1] = attempt.cancel());
      assertEquals(0, lateAbortCount.get());
      assertEquals(stopped[0], stopped[1]);
    });
  }

  @Test
  void abortRegisteredConcurrentlyWithCancelRunsOnce() {
    exploreInterleavings(() -> {
      Attempt attempt = new Attempt(engine);
      AtomicInteger abortCount = new AtomicInteger();
      runConcurrently(() -> attempt.setAbortAction(abortCount::incrementAndGet), attempt::cancel);
      assertEquals(1, abortCount.get());
    });
  }

  @Test
  void concurrentEndAndCleanupReleasePermitOnce() {
    GuardChain chain = loadChain("concurrency = 1");
    exploreInterleavings(() -> {
      CallPermits call = createPermits(chain);
      assertTrue(call.tryAdmit(CallAttributes.EMPTY));
      DetachedCall detachedCall = call.detach();
      runConcurrently(
          () -> detachedCall.end(null, null), detachedCall::abandon, call::releaseLeakedPermits);
      assertEquals(0, chain.bindings[0].guard.getHeldPermitCount());
    });
  }

  @Test
  void waiterIsAdmittedOrWokenWhenLastCallEnds() {
    GuardChain chain = loadChain("concurrency { max = 1, wait = forever }");
    exploreInterleavings(() -> {
      CallPermits inFlightCall = createPermits(chain);
      assertTrue(inFlightCall.tryAdmit(CallAttributes.EMPTY));
      CallPermits nextCall = createPermits(chain);
      AtomicBoolean woken = new AtomicBoolean();
      PermitWaiter[] parkedWaiter = new PermitWaiter[1];
      runConcurrently(
          inFlightCall::abandon,
          () -> {
            if (!nextCall.tryAdmit(CallAttributes.EMPTY)) {
              PermitWaiter waiter =
                  new PermitWaiter(nextCall, CallAttributes.EMPTY, () -> woken.set(true));
              parkedWaiter[0] = waiter.runStep() == PermitWaiter.DECIDED ? null : waiter;
            }
          });
      assertTrue(
          parkedWaiter[0] == null
              || (woken.get() && parkedWaiter[0].runStep() == PermitWaiter.DECIDED));
      assertEquals(1, chain.bindings[0].guard.getHeldPermitCount());
      nextCall.abandon();
    });
  }
}
