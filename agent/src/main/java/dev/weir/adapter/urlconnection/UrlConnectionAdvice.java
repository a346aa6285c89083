package dev.weir.adapter.urlconnection;

import dev.weir.engine.Engine;
import dev.weir.engine.context.ThreadContext;
import dev.weir.engine.execution.Execution;
import dev.weir.engine.http.HttpCallAttributes;
import dev.weir.engine.http.OutboundTarget;
import dev.weir.engine.plan.GuardChain;
import dev.weir.weave.MethodAdvice;
import dev.weir.weave.ProceedingJoinPoint;
import java.net.HttpURLConnection;
import org.jspecify.annotations.Nullable;

/**
 * Guards {@code HttpURLConnection}: a call begins with its first phase and ends with its response.
 */
final class UrlConnectionAdvice extends MethodAdvice {
  private final Engine engine;
  private final UrlConnectionCallRegistry callRegistry;
  private final ConnectionPhase phase;

  private UrlConnectionAdvice(
      Engine engine, UrlConnectionCallRegistry callRegistry, ConnectionPhase phase) {
    this.engine = engine;
    this.callRegistry = callRegistry;
    this.phase = phase;
  }

  static MethodAdvice of(
      Engine engine, UrlConnectionCallRegistry callRegistry, ConnectionPhase phase) {
    return new UrlConnectionAdvice(engine, callRegistry, phase);
  }

  @Override
  protected @Nullable Object onEnter(
      @Nullable Object self,
      @Nullable Object[] arguments,
      @Nullable ProceedingJoinPoint joinPoint) {
    if (self == null) {
      return null;
    }
    HttpURLConnection connection = (HttpURLConnection) self;
    UrlConnectionCall call = callRegistry.get(connection);
    if (phase == ConnectionPhase.DISCONNECT) {
      if (call != null) {
        call.disconnect(connection);
      }
      return null;
    }
    if (isMisuse(connection)) {
      return null;
    }
    if (call == null) {
      return UrlConnectionRequestView.isCompleted(connection) ? null : enterFirstPhase(connection);
    }
    return call.tryBeginPhase()
        ? call.enterPhase(connection, phase)
        : call.enterNestedPhase(connection, phase);
  }

  private @Nullable Object enterFirstPhase(HttpURLConnection connection) {
    UrlConnectionCall call = beginCall(connection);
    try {
      return call.enterPhase(connection, phase);
    } catch (RuntimeException | Error e) {
      // No exit advice will run, and a call whose phase never ends is never swept.
      call.releasePermits();
      throw e;
    }
  }

  /** Returns whether the client will throw for this phase before it does any work. */
  private boolean isMisuse(HttpURLConnection connection) {
    return phase == ConnectionPhase.WRITE
        ? !connection.getDoOutput()
        : phase == ConnectionPhase.READ && !connection.getDoInput();
  }

  private UrlConnectionCall beginCall(HttpURLConnection connection) {
    UrlConnectionRequestView request = new UrlConnectionRequestView(connection, phase);
    AdmissionOnlyCall admissionCall = new AdmissionOnlyCall(request);
    // Registered first, so that after an internal error the advice no longer intercepts this
    // connection.
    callRegistry.put(connection, admissionCall);
    GuardChain guardChain = OutboundTarget.matchRequest(engine.getRules(), request);
    ThreadContext threadContext = ThreadContext.current();
    Execution execution =
        (guardChain.needsExecution() || threadContext.needsExecution(request))
                && isUnused(connection)
            ? Execution.of(engine, guardChain, new HttpCallAttributes(threadContext, request))
            : null;
    if (execution != null) {
      UrlConnectionCall resumableCall =
          new ResumableCall(
              execution,
              new UrlConnectionOperation(connection, request, callRegistry),
              callRegistry);
      callRegistry.put(connection, resumableCall);
      return resumableCall;
    }
    threadContext.recordRequest(request);
    if (!guardChain.isEmpty()) {
      admissionCall.admit(guardChain, threadContext);
    }
    return admissionCall;
  }

  /** A connection that was used before its class was woven has no initial state to restore. */
  private static boolean isUnused(HttpURLConnection connection) {
    return !(Boolean) ConnectionField.CONNECTED.getRequired(connection)
        && ConnectionField.STREAMED_OUTPUT.get(connection) == null;
  }

  @Override
  protected @Nullable Object onExit(
      Object token, @Nullable Object self, @Nullable Object result, @Nullable Throwable thrown) {
    AdmissionOnlyCall admissionCall = (AdmissionOnlyCall) token;
    if (self != null && (phase == ConnectionPhase.READ || thrown != null)) {
      HttpURLConnection connection = (HttpURLConnection) self;
      // A failed read fails again in the same way, but a failed connect may be tried anew.
      if (phase != ConnectionPhase.READ || UrlConnectionRequestView.isCompleted(connection)) {
        callRegistry.remove(connection);
      }
      admissionCall.endCall(connection, phase, thrown);
    }
    admissionCall.endPhase(phase);
    return result;
  }

  @Override
  protected void recover(Object token, @Nullable Object self) {
    ((AdmissionOnlyCall) token).releasePermits();
  }
}
