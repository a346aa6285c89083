package dev.weir.adapter.method;

import dev.weir.engine.Engine;
import dev.weir.engine.admission.CallPermits;
import dev.weir.engine.admission.Rejection;
import dev.weir.engine.context.ThreadContext;
import dev.weir.engine.execution.Execution;
import dev.weir.engine.execution.ExecutionResult;
import dev.weir.engine.method.MethodCallAttributes;
import dev.weir.engine.method.MethodTarget;
import dev.weir.engine.plan.ActiveRuleSet;
import dev.weir.engine.plan.CallAttributes;
import dev.weir.engine.plan.GuardChain;
import dev.weir.engine.plan.RejectionExceptions;
import dev.weir.rule.match.MethodSignature;
import dev.weir.weave.AdviceMode;
import dev.weir.weave.MethodAdvice;
import dev.weir.weave.ProceedingJoinPoint;
import dev.weir.weave.type.TypeInfo;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.RejectedExecutionException;
import org.jspecify.annotations.Nullable;

/**
 * The advice for one woven method. It caches its guard chain, so a call needs no lookup. It
 * references no class, so all deployments of an application share it.
 */
final class GuardedMethodAdvice extends MethodAdvice {
  final MethodFallbackRegistry fallbacks;
  final boolean mayReturnResponse;

  private final Engine engine;
  private final boolean returnsFuture;
  private final boolean returnsStage;
  private final boolean isSuspendFunction;

  /**
   * The signatures that apply to any receiver. This field and the next are guarded by {@code this}.
   */
  private final Set<MethodSignature> signatures = new HashSet<>();

  /**
   * The signatures that apply only to subclasses that inherit the method as the implementation of a
   * type that a rule names.
   */
  private final Map<String, Set<MethodSignature>> signaturesByReceiver = new HashMap<>();

  private volatile List<MethodSignature> allSignatures = Collections.emptyList();
  private volatile GuardChain guardChain = GuardChain.EMPTY;
  private volatile @Nullable Map<String, GuardChain> guardChainsByReceiver;

  GuardedMethodAdvice(Engine engine, TypeInfo.MethodInfo method) {
    this.engine = engine;
    GenericType returnType = GenericType.of(method.getReturnType());
    mayReturnResponse = returnType.mayHoldResponse();
    returnsStage = returnType.isCompletionStage();
    returnsFuture = returnType.isFuture();
    isSuspendFunction = KotlinContinuations.isSuspendFunction(method);
    fallbacks = new MethodFallbackRegistry(method);
  }

  /** Returns the advice mode that the method needs regardless of its rules. */
  AdviceMode getMinimumMode() {
    return returnsFuture
        ? AdviceMode.REPLAYABLE
        : isSuspendFunction ? AdviceMode.FULL : AdviceMode.LEAN;
  }

  /** Returns whether {@code signature} is new. A null {@code receiver} means any receiver. */
  synchronized boolean addSignature(MethodSignature signature, @Nullable String receiver) {
    if (receiver == null) {
      return signatures.add(signature);
    }
    Set<MethodSignature> receiverSignatures = signaturesByReceiver.get(receiver);
    if (receiverSignatures == null) {
      receiverSignatures = new HashSet<>();
      signaturesByReceiver.put(receiver, receiverSignatures);
    }
    return receiverSignatures.add(signature);
  }

  List<MethodSignature> getAllSignatures() {
    return allSignatures;
  }

  synchronized void bind(ActiveRuleSet rules) {
    Map<String, GuardChain> guardChains = new HashMap<>();
    Set<MethodSignature> signatureUnion = new HashSet<>(signatures);
    for (Map.Entry<String, Set<MethodSignature>> receiver : signaturesByReceiver.entrySet()) {
      List<MethodSignature> combinedSignatures = new ArrayList<>(signatures);
      combinedSignatures.addAll(receiver.getValue());
      signatureUnion.addAll(combinedSignatures);
      guardChains.put(receiver.getKey(), MethodTarget.matchMethod(rules, combinedSignatures));
    }
    allSignatures = new ArrayList<>(signatureUnion);
    guardChainsByReceiver = guardChains.isEmpty() ? null : guardChains;
    guardChain = MethodTarget.matchMethod(rules, signatures);
  }

  private GuardChain getGuardChain(@Nullable Object self) {
    Map<String, GuardChain> guardChains = guardChainsByReceiver;
    if (guardChains != null && self != null) {
      for (Class<?> type = self.getClass(); type != null; type = type.getSuperclass()) {
        GuardChain found = guardChains.get(type.getName());
        if (found != null) {
          return found;
        }
      }
    }
    return guardChain;
  }

  @Override
  public @Nullable Object enterLean(@Nullable Object self) throws Throwable {
    return guardChain.isEmpty() && guardChainsByReceiver == null
        ? null
        : enter(self, NO_ARGUMENTS, null, "");
  }

  @Override
  public void exitLean(
      Object token, @Nullable Object self, @Nullable Object result, @Nullable Throwable thrown) {
    exit(token, self, result, thrown);
  }

  @Override
  protected @Nullable Object onEnter(
      @Nullable Object self, @Nullable Object[] arguments, @Nullable ProceedingJoinPoint joinPoint)
      throws ReflectiveOperationException {
    if (isSuspendFunction && KotlinContinuations.isResumption(arguments)) {
      return null;
    }
    GuardChain matchedChain = getGuardChain(self);
    ThreadContext threadContext = ThreadContext.current();
    if (joinPoint != null
        && (matchedChain.needsExecution() || (returnsStage && matchedChain.mayQueue()))) {
      return runExecution(matchedChain, self, arguments, joinPoint);
    }
    CallAttributes callAttributes =
        matchedChain.readsAttributes()
            ? new MethodCallAttributes(threadContext, allSignatures, arguments)
            : CallAttributes.EMPTY;
    CallPermits permits = CallPermits.open(threadContext, matchedChain, callAttributes);
    if (permits == null) {
      return null;
    }
    Rejection rejection = permits.admit(callAttributes);
    return rejection == null
        ? permits
        : toRejectionResult(
            RejectionExceptions.register(new RejectedExecutionException(rejection.getMessage())));
  }

  private @Nullable Object runExecution(
      GuardChain matchedChain,
      @Nullable Object self,
      @Nullable Object[] arguments,
      ProceedingJoinPoint joinPoint)
      throws ReflectiveOperationException {
    Execution execution =
        Execution.of(
            engine,
            matchedChain,
            new MethodCallAttributes(ThreadContext.current(), allSignatures, arguments));
    if (execution == null) {
      return null;
    }
    // Tracking a plain Future requires polling, which a deadline alone does not justify.
    boolean isAsync = returnsStage || (returnsFuture && execution.dependsOnResult());
    MethodOperation operation =
        new MethodOperation(joinPoint, self, arguments, this, isAsync ? engine.scheduler : null);
    ExecutionResult result = isAsync ? execution.startAsync(operation) : execution.run(operation);
    return result.thrown != null && !result.wasInvoked
        ? toRejectionResult(result.thrown)
        : shortCircuit(result.value, result.thrown);
  }

  private Object toRejectionResult(Throwable rejection) {
    return returnsFuture ? shortCircuit(MethodOperation.createFailedFuture(rejection)) : rejection;
  }

  @Override
  protected @Nullable Object onExit(
      Object token, @Nullable Object self, @Nullable Object result, @Nullable Throwable thrown) {
    CallPermits permits = (CallPermits) token;
    if (result != null && permits.needsEndNotification() && result instanceof CompletionStage) {
      return releaseOnCompletion(permits, (CompletionStage<?>) result);
    }
    permits.end(null, thrown);
    return result;
  }

  /**
   * Only a plain {@code CompletableFuture} can be replaced by a relay. Any other stage is observed
   * and returned unchanged.
   */
  @SuppressWarnings("FutureReturnValueIgnored") // The application receives the relay.
  private Object releaseOnCompletion(CallPermits permits, CompletionStage<?> stage) {
    if (!returnsFuture
        || stage.getClass() != CompletableFuture.class
        || ((CompletableFuture<?>) stage).isDone()) {
      permits.detach().endOnCompletion(stage);
      return stage;
    }
    return permits.detach().wrapFuture((CompletableFuture<?>) stage);
  }

  @Override
  protected void recover(Object token, @Nullable Object self) {
    ((CallPermits) token).scheduleCleanup();
  }
}
