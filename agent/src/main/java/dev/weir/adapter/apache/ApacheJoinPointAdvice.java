package dev.weir.adapter.apache;

import static dev.weir.adapter.apache.ApacheReflection.readField;

import dev.weir.adapter.apache.ApacheAdapter.ExitAction;
import dev.weir.event.OneTimeWarnings;
import dev.weir.weave.MethodAdvice;
import dev.weir.weave.ProceedingJoinPoint;
import java.util.Objects;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;

/**
 * Advice on a method inside a client. Outside a guarded call, the method's behavior is unchanged.
 */
final class ApacheJoinPointAdvice extends MethodAdvice {
  private final ApacheJoinPoint joinPointType;

  static MethodAdvice of(ApacheJoinPoint joinPointType) {
    return new ApacheJoinPointAdvice(joinPointType);
  }

  private ApacheJoinPointAdvice(ApacheJoinPoint joinPointType) {
    this.joinPointType = joinPointType;
  }

  @Override
  protected @Nullable Object onEnter(
      @Nullable Object nullableSelf,
      @Nullable Object[] arguments,
      @Nullable ProceedingJoinPoint joinPoint)
      throws ReflectiveOperationException {
    Object self = Objects.requireNonNull(nullableSelf);
    switch (joinPointType) {
      case CONNECTION_RELEASE:
        ClassicAdapter.restoreSocketTimeout(arguments.length == 0 ? self : arguments[0]);
        return null;
      case PIPELINE:
        OneTimeWarnings.warnOnce("pipelined requests of Apache HttpAsyncClient 4 are not guarded");
        return null;
      case UNGUARDED_EXCHANGE:
        warnIfUnguardedExchange(arguments[0]);
        return null;
      case ASYNC_CONNECTED:
        return AsyncConnections.onConnected((Future<?>) self, Objects.requireNonNull(arguments[0]));
      case ASYNC_RELEASE:
        AsyncConnections.prepareRelease(arguments[0]);
        return null;
      default:
        ApacheAttemptState attemptState = findAttemptState(self, arguments);
        if (attemptState != null) {
          return onEnterInAttempt(attemptState, self, arguments, joinPoint);
        }
        return joinPointType == ApacheJoinPoint.ASYNC_WAIT ? suspendCurrentAttempt() : null;
    }
  }

  /** An asynchronous exchange continues on other threads, where only the registry knows it. */
  private @Nullable ApacheAttemptState findAttemptState(Object self, @Nullable Object[] arguments) {
    switch (joinPointType) {
      case ASYNC_REQUEST:
      case ASYNC_WAIT:
      case ASYNC_SEND:
        return AsyncExchangeRegistry.findAttemptState(self);
      case ASYNC_HANDLER:
        return findRegisteredOrCurrentState(self);
      case ASYNC_RETRY_LOOP:
        return findRegisteredOrCurrentState(readField(arguments[2], "execRuntime"));
      case STREAM_OUTPUT:
        return AsyncExchangeRegistry.removeAttemptState(readField(self, "exchangeHandler"));
      default:
        return ApacheAttemptState.getCurrent();
    }
  }

  private static @Nullable ApacheAttemptState findRegisteredOrCurrentState(
      @Nullable Object exchange) {
    ApacheAttemptState registeredState = AsyncExchangeRegistry.findAttemptState(exchange);
    return registeredState != null ? registeredState : ApacheAttemptState.getCurrent();
  }

  private @Nullable Object onEnterInAttempt(
      ApacheAttemptState attemptState,
      Object self,
      @Nullable Object[] arguments,
      @Nullable ProceedingJoinPoint joinPoint)
      throws ReflectiveOperationException {
    switch (joinPointType) {
      case WAIT_TIMEOUT:
        return createTimeoutClamp(attemptState);
      case ABORT_CHECK:
        return attemptState.isAborted() ? shortCircuit(true) : null;
      case RETRY_CHECK:
        return attemptState.isRetry || attemptState.isAborted() ? shortCircuit(false) : null;
      case V3_CONNECTION_RELEASE:
        attemptState.clearAbortActions();
        return null;
      case ASYNC_CONNECT_TIMEOUT:
        // A blocking client would keep the clamped value as its socket timeout.
        return attemptState.isExchangeRegistered() ? createTimeoutClamp(attemptState) : null;
      case ASYNC_RUNTIME:
        return (ExitAction)
            runtime -> AsyncExchangeRegistry.registerExchange(attemptState, runtime);
      default:
        return attemptState.adapter.onJoinPoint(
            joinPointType, attemptState, self, arguments, joinPoint);
    }
  }

  /** The client's guarded {@code execute} also reaches this join point, with an Apache callback. */
  private static void warnIfUnguardedExchange(@Nullable Object handlerOrHost) {
    Object callback = readField(handlerOrHost, "resultCallback");
    if (callback == null || !ApacheVersion.isApacheType(callback.getClass())) {
      OneTimeWarnings.warnOnce(
          "calls through lease, or through execute with an exchange handler, on a minimal async client of Apache HttpClient 5 are not guarded");
    }
  }

  /** A pool may serve an unguarded call's lease on the thread of a guarded one. */
  private static @Nullable ExitAction suspendCurrentAttempt() {
    if (ApacheAttemptState.getCurrent() == null) {
      return null;
    }
    ApacheAttemptState outerState = ApacheAttemptState.swapCurrent(null);
    return result -> {
      ApacheAttemptState.swapCurrent(outerState);
      return result;
    };
  }

  private static ExitAction createTimeoutClamp(ApacheAttemptState attemptState) {
    return originalTimeout -> {
      if (originalTimeout instanceof Integer) {
        return (int) attemptState.clampWaitMillis((Integer) originalTimeout);
      }
      return originalTimeout == null ? null : attemptState.clampWaitMillis((Long) originalTimeout);
    };
  }

  @Override
  protected @Nullable Object onExit(
      Object token, @Nullable Object self, @Nullable Object result, @Nullable Throwable thrown) {
    return ((ExitAction) token).onMethodExit(result);
  }
}
