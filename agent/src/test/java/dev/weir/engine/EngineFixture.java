package dev.weir.engine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.engine.admission.CallPermits;
import dev.weir.engine.admission.DetachedCall;
import dev.weir.engine.admission.RateLimitStatus;
import dev.weir.engine.admission.Rejection;
import dev.weir.engine.context.ThreadContext;
import dev.weir.engine.execution.Attempt;
import dev.weir.engine.execution.Execution;
import dev.weir.engine.execution.ExecutionResult;
import dev.weir.engine.execution.GuardedOperation;
import dev.weir.engine.http.HttpResponseView;
import dev.weir.engine.http.InboundAdmission;
import dev.weir.engine.plan.CallAttributes;
import dev.weir.event.InternalErrors;
import dev.weir.rule.RetrySpec;
import dev.weir.rule.RuleSet;
import dev.weir.testing.ManualClock;
import dev.weir.testing.TestRules;
import dev.weir.time.AgentScheduler;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.RejectedExecutionException;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Timeout;

/** Drives an engine as adapters do. After each test, no permit may be held. */
@Timeout(60)
public abstract class EngineFixture {
  public static final TestCall BUY = TestCall.forMethod("buy");
  public static final TestCall SELL = TestCall.forMethod("sell");

  private static final AgentScheduler SCHEDULER = new AgentScheduler();

  public final ManualClock clock = new ManualClock();
  public final Engine engine = new Engine(clock, SCHEDULER);

  private final long internalErrorCountBefore = InternalErrors.getCount();
  private final Queue<DetachedCall> inFlightCalls = new ConcurrentLinkedQueue<>();
  private final List<BackgroundThread<Decision>> waiters = new ArrayList<>();
  private volatile RuleSet activeRules = RuleSet.EMPTY;

  /** {@code call} is null if the call was rejected, or no rule applied. */
  public record Decision(
      Rejection rejection,
      DetachedCall call,
      RateLimitStatus rateLimitStatus,
      boolean interrupted) {
    public boolean isAdmitted() {
      return rejection == null;
    }

    public void end() {
      call.end(null, null);
    }
  }

  /** A response with at most one header, {@code X-Error}. */
  public record StubResponse(int statusCode, String errorHeader, boolean isSoapResponse)
      implements HttpResponseView {
    @Override
    public int getStatus() {
      return statusCode;
    }

    public static StubResponse of(int status) {
      return new StubResponse(status, null, false);
    }

    @Override
    public String getResponseHeader(String name) {
      return name.equals("x-error") ? errorHeader : null;
    }
  }

  /** Formats a rule on the methods of {@code app.Shop} that match {@code methodPattern}. */
  public static String formatRule(String name, String methodPattern, String guards) {
    return "%s { method = \"app.Shop.%s\", %s }\n".formatted(name, methodPattern, guards);
  }

  public static String formatBuyRule(String guards) {
    return formatRule("buying", "buy", guards);
  }

  static RuleSet parseRules(String topLevelSettings, String rules) {
    return TestRules.parseFile(topLevelSettings + "\nrules {\n" + rules + "\n}");
  }

  public final RuleSetDiff loadRules(String rules) {
    return loadRules("trusted-proxies = []", rules);
  }

  public final RuleSetDiff loadRules(String topLevelSettings, String rules) {
    return loadRules(parseRules(topLevelSettings, rules));
  }

  public final RuleSetDiff loadRules(RuleSet ruleSet) {
    activeRules = ruleSet;
    return engine.applyRules(ruleSet);
  }

  /**
   * Runs a call that ends with the result of {@code body}: a response, an exception or any other
   * value.
   */
  public final Rejection runCallWithBody(TestCall testCall, Supplier<Object> body) {
    return admitCall(
        testCall,
        call -> {
          Object outcome = body.get();
          if (call != null) {
            call.end(
                outcome instanceof HttpResponseView response ? response : null,
                outcome instanceof Throwable thrown ? thrown : null);
          }
        });
  }

  private Rejection admitCall(TestCall testCall, Consumer<CallPermits> onAdmitted) {
    ThreadContext threadContext = ThreadContext.current();
    if (testCall instanceof TestCall.HttpCall request && request.isInbound) {
      InboundAdmission admission = new InboundAdmission(threadContext, request);
      try {
        admission.enter(engine.getRules(), true);
        return continueIfAdmitted(admission.rejection, admission.call, onAdmitted);
      } finally {
        admission.exit();
      }
    }
    CallAttributes attributes = testCall.createAttributes(threadContext);
    CallPermits call =
        CallPermits.open(threadContext, testCall.matchChain(engine.getRules()), attributes);
    return continueIfAdmitted(call == null ? null : call.admit(attributes), call, onAdmitted);
  }

  private static Rejection continueIfAdmitted(
      Rejection rejection, CallPermits call, Consumer<CallPermits> onAdmitted) {
    if (rejection == null) {
      onAdmitted.accept(call);
    }
    return rejection;
  }

  /** Runs a call that succeeds. Returns its rejection, or null if it was admitted. */
  public final Rejection runAndGetRejection(TestCall testCall) {
    return runCallWithBody(testCall, () -> null);
  }

  public final boolean isCallAdmitted(TestCall testCall) {
    return runAndGetRejection(testCall) == null;
  }

  /** Runs {@code callCount} calls sequentially, and returns how many were admitted. */
  public final int countAdmittedCalls(TestCall testCall, int callCount) {
    int admittedCount = 0;
    for (; callCount > 0; callCount--) {
      admittedCount += isCallAdmitted(testCall) ? 1 : 0;
    }
    return admittedCount;
  }

  /**
   * Runs a call that must be admitted, and ends it with {@code outcome}: a response or an
   * exception.
   */
  public final void runCallEndingWith(TestCall testCall, Object outcome) {
    assertThat(runCallWithBody(testCall, () -> outcome)).as("rejection").isNull();
  }

  /** Starts a call and leaves it in flight. */
  public final Decision startCall(TestCall testCall) {
    List<Decision> decisions = new ArrayList<>();
    Rejection rejection =
        admitCall(
            testCall,
            call -> {
              if (call != null) {
                RateLimitStatus rateLimitStatus = call.getRateLimitStatus();
                DetachedCall detachedCall = call.detach();
                inFlightCalls.add(detachedCall);
                decisions.add(new Decision(null, detachedCall, rateLimitStatus, false));
              }
            });
    return decisions.isEmpty()
        ? new Decision(rejection, null, null, Thread.currentThread().isInterrupted())
        : decisions.get(0);
  }

  /** {@link #startCall} on another thread. Returns once the call waits or is decided. */
  public final BackgroundThread<Decision> startCallInBackground(TestCall testCall) {
    BackgroundThread<Decision> waiter = new BackgroundThread<>(() -> startCall(testCall));
    waiters.add(waiter);
    return waiter;
  }

  /**
   * Advances the clock and wakes the waiters in reverse order, so that any ordering comes from the
   * engine.
   */
  public final void advanceTime(long nanos) {
    clock.advance(nanos);
    for (int i = waiters.size() - 1; i >= 0; i--) {
      waiters.get(i).unparkAndWait();
    }
    // A waiter that moves to another queue wakes the next one. Each must have moved before the
    // clock advances again, or else it could take a permit while an earlier waiter is parked.
    waiters.forEach(BackgroundThread::unparkAndWait);
  }

  /** Starts an asynchronous call, and returns the future that the app would get. */
  public final CompletableFuture<?> startAsync(
      TestCall testCall, Supplier<CompletableFuture<?>> body) {
    return startAsync(testCall, false, body);
  }

  final CompletableFuture<?> startAsync(
      TestCall testCall, boolean isMethod, Supplier<CompletableFuture<?>> body) {
    GuardedOperation operation =
        new GuardedOperation() {
          @Override
          protected CompletableFuture<?> run(Attempt attempt) {
            return body.get();
          }

          @Override
          protected boolean needsCallerThread() {
            return isMethod;
          }

          @Override
          protected Throwable createRejectionException(String message) {
            return new RejectedExecutionException(message);
          }

          @Override
          protected Throwable createTimeoutException(String message, Throwable thrown) {
            return new AssertionError(message);
          }

          @Override
          protected Throwable createInjectedException(String message) {
            return createTimeoutException(message, null);
          }

          @Override
          protected boolean isRetryable(
              RetrySpec retry, ExecutionResult result, boolean hasFailed) {
            return false;
          }
        };
    Execution execution =
        Execution.of(
            engine,
            testCall.matchChain(engine.getRules()),
            testCall.createAttributes(ThreadContext.current()));
    return (CompletableFuture<?>) execution.startAsync(operation).value;
  }

  /** In-flight calls stay counted by rule name, so a limit of one must now admit exactly one. */
  @AfterEach
  final void assertNoPermitIsHeld() {
    assertThat(waiters).as("waiters").noneMatch(BackgroundThread::isWaiting);
    inFlightCalls.forEach(DetachedCall::abandon);
    List<String> ruleNames = activeRules.rules.stream().map(rule -> rule.name).toList();
    loadRules(
        ruleNames.stream()
            .map(name -> formatRule(name, name, "concurrency = 1"))
            .collect(Collectors.joining()));
    for (String name : ruleNames) {
      assertThat(startCall(TestCall.forMethod(name)).isAdmitted())
          .as("%s has all its permits", name)
          .isTrue();
      assertThat(isCallAdmitted(TestCall.forMethod(name)))
          .as("%s has gained a permit", name)
          .isFalse();
    }
    assertThat(InternalErrors.getCount()).as("internal errors").isEqualTo(internalErrorCountBefore);
  }
}
