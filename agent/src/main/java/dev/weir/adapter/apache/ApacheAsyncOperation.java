package dev.weir.adapter.apache;

import static java.util.Objects.requireNonNull;

import dev.weir.engine.execution.Attempt;
import dev.weir.engine.execution.Execution;
import dev.weir.engine.execution.ExecutionResult;
import dev.weir.engine.execution.InvocationRecord;
import dev.weir.engine.http.HttpResponseView;
import dev.weir.engine.http.ResponseRecorder;
import dev.weir.event.InternalErrors;
import dev.weir.event.OneTimeWarnings;
import dev.weir.rule.StaticResponse;
import dev.weir.weave.MethodAdvice;
import java.net.URI;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;

/**
 * An asynchronous call of version 4 or 5. The value of an attempt is a {@link
 * PendingAsyncResponse}.
 */
final class ApacheAsyncOperation<V extends HttpCoreRequestView> extends ApacheOperation<V> {
  private final AsyncAdapter<V> adapter;
  private final @Nullable Object[] arguments;
  private final @Nullable Object context;
  private final SharedRequestProducer<V> requestProducer;
  private final AsyncResponseTarget<?> responseTarget;

  /**
   * A copy of the request as submitted: the application may modify the original once {@code
   * execute} returns.
   */
  private final V submittedRequest;

  /**
   * The application's thread while it is inside {@code execute}, where it cannot modify the
   * request.
   */
  private volatile @Nullable Thread submittingThread;

  /** The consumer of the latest exchange that the client has accepted. */
  private volatile @Nullable AttemptResponseConsumer<?> activeResponseConsumer;

  ApacheAsyncOperation(
      AsyncAdapter<V> adapter,
      ExecuteInvocation invocation,
      @Nullable Object[] arguments,
      SharedRequestProducer<V> requestProducer,
      V request) {
    super(invocation, request);
    this.adapter = adapter;
    this.arguments = arguments;
    this.requestProducer = requestProducer;
    context = arguments[arguments.length - 2];
    responseTarget =
        adapter.createResponseTarget(
            invocation.engine.scheduler,
            requestProducer,
            requireNonNull(arguments[adapter.producerIndex + 1]),
            arguments[arguments.length - 1]);
    submittedRequest =
        requireNonNull(requestProducer.createRequestView(adapter.copyRequest(request)));
  }

  @SuppressWarnings("FutureReturnValueIgnored")
  Object startOn(Execution execution) {
    responseTarget.propagateRequestAborts(request.getMessage());
    submittingThread = Thread.currentThread();
    CompletableFuture<?> resultFuture;
    Throwable thrown = null;
    try {
      ExecutionResult startResult = execution.startAsync(this);
      resultFuture = (CompletableFuture<?>) startResult.value;
      thrown = startResult.thrown;
    } catch (RuntimeException | Error e) {
      AttemptResponseConsumer<?> activeConsumer = activeResponseConsumer;
      if (activeConsumer == null) {
        throw e;
      }
      // The client's own future would never reach the application's callback.
      InternalErrors.report("starting an asynchronous call of Apache HttpClient", e);
      resultFuture = activeConsumer.resultFuture;
    }
    submittingThread = null;
    if (resultFuture != null) {
      CompletableFuture<?> pendingFuture = resultFuture;
      responseTarget.setAbortAction(() -> pendingFuture.cancel(true));
      resultFuture.whenComplete(this::deliverOrFail);
    }
    return MethodAdvice.shortCircuit(responseTarget.getFuture(), thrown);
  }

  /** The future that calls this would swallow an exception, and the callback would never run. */
  private void deliverOrFail(@Nullable Object pendingResponse, @Nullable Throwable failure) {
    try {
      deliver(pendingResponse, failure);
    } catch (RuntimeException | Error e) {
      responseTarget.fail(
          ExternalCalls.isExternalException(e)
              ? new ExecutionException(e)
              : InternalErrorBarrier.reportInternalError(e));
    }
  }

  private void deliver(@Nullable Object pendingResponse, @Nullable Throwable failure) {
    if (pendingResponse != null) {
      ((PendingAsyncResponse) pendingResponse).deliver();
    } else if (!responseTarget.getFuture().isCancelled()) {
      responseTarget.fail(
          failure instanceof Exception ? (Exception) failure : new ExecutionException(failure));
    }
  }

  @Override
  protected CompletableFuture<PendingAsyncResponse> executeExchange(
      Attempt attempt, @Nullable URI origin, @Nullable ResponseRecorder recorder) throws Throwable {
    ApacheAttemptState attemptState = createAttemptState(attempt, origin);
    attemptState.markAsynchronous();
    if (adapter.isHttp2Only(invocation.client)) {
      attemptState.markMultiplexed();
    }
    AttemptResponseConsumer<?> responseConsumer =
        responseTarget.createAttemptConsumer(attemptState, recorder);
    Object backupHost = origin == null ? null : request.createHost(origin);
    @Nullable Object[] attemptArguments = arguments.clone();
    if (backupHost != null && adapter.producerIndex > 0) {
      attemptArguments[0] = backupHost;
    }
    attemptArguments[adapter.producerIndex] =
        requestProducer.createAttemptProducer(
            backupHost, getRequestForAttempt(attemptState, origin), responseConsumer::failCall);
    attemptArguments[adapter.producerIndex + 1] = responseConsumer.createConsumer();
    attemptArguments[arguments.length - 1] = responseConsumer.createCallback();
    InvocationRecord method = invocation.linkOriginalMethod();
    int runCount = method.invocationCount;
    try {
      Object exchange = invocation.proceed(attemptState, attemptArguments);
      trackExchange(attemptState, (Future<?>) requireNonNull(exchange));
    } catch (RuntimeException | Error e) {
      if (method.invocationCount == runCount || method.thrown != null) {
        throw e;
      }
      // The exchange is running, and only its response consumer can reach the application's
      // callback.
      InternalErrors.report("starting an asynchronous call of Apache HttpClient", e);
    }
    activeResponseConsumer = responseConsumer;
    return responseConsumer.resultFuture;
  }

  private void trackExchange(ApacheAttemptState attemptState, Future<?> exchange) {
    if (!attemptState.isExchangeRegistered() && !exchange.isDone()) {
      if (!attemptState.isLeasing()) {
        attemptState.addAbortAction(() -> exchange.cancel(true));
      }
      if (hasRetryOrFallback()) {
        OneTimeWarnings.warnOnce(
            invocation.client.getClass().getName()
                + " does not show whether a request was sent, so one that is unsafe to repeat gets no retry or fallback when its connection fails");
      }
    }
    responseTarget.propagateRequestAborts(request.getMessage());
  }

  private Object getRequestForAttempt(ApacheAttemptState attemptState, @Nullable URI origin) {
    boolean addsHeader =
        attemptState.attempt.deadlineHeader != null && !adapter.addsDeadlineHeaderOnSend();
    if (origin == null
        && !addsHeader
        && (submittingThread == Thread.currentThread() || isRequestUnchanged())) {
      return request.getMessage();
    }
    return adapter.copyForAttempt(
        invocation, submittedRequest, request.getMessage(), origin, attemptState);
  }

  private boolean isRequestUnchanged() {
    V currentView = requestProducer.createRequestView(request.getMessage());
    return currentView != null
        && currentView.toUrlString().equals(submittedRequest.toUrlString())
        && Arrays.equals(currentView.headers.getAll(), submittedRequest.headers.getAll());
  }

  /** If the client reports no join points, the request may have been sent. */
  @Override
  protected boolean wasNeverSent(Throwable thrown) {
    ApacheAttemptState latest = latestAttemptState;
    return latest != null && latest.isExchangeRegistered() && super.wasNeverSent(thrown);
  }

  @Override
  public boolean isReplayable() {
    return requestProducer.isReplayable();
  }

  @Override
  protected void discard(Object pendingResponse) {
    ((PendingAsyncResponse) pendingResponse).discard();
  }

  @Override
  protected Object buildResponse(StaticResponse head, byte @Nullable [] body) {
    return responseTarget.createFallbackResponse(head, body, context);
  }

  @Override
  protected @Nullable Map<String, List<String>> collectCurrentKeyAttributes() {
    return ApacheCacheKeyAttributes.of(invocation.client, request, context);
  }

  @Override
  protected HttpResponseView toResponseView(Object pendingResponse) {
    return request.toResponseView(((PendingAsyncResponse) pendingResponse).getResponseHead());
  }
}
