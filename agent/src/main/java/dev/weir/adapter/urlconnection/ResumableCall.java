package dev.weir.adapter.urlconnection;

import dev.weir.adapter.urlconnection.UrlConnectionOperation.ConnectionResponse;
import dev.weir.engine.execution.Execution;
import dev.weir.engine.execution.ExecutionResult;
import dev.weir.weave.MethodAdvice;
import java.io.IOException;
import java.io.OutputStream;
import java.net.HttpURLConnection;
import java.net.SocketTimeoutException;
import org.jspecify.annotations.Nullable;

/**
 * A call that runs in an {@link Execution}. Each phase that the application enters advances the
 * execution to that phase.
 */
final class ResumableCall extends UrlConnectionCall {
  private final Execution execution;
  private final UrlConnectionOperation operation;
  private final UrlConnectionCallRegistry callRegistry;
  private boolean started;

  /** Returned again in every later phase, since {@code getResponseCode} swallows a failure. */
  private @Nullable ExecutionResult finalResult;

  ResumableCall(
      Execution execution,
      UrlConnectionOperation operation,
      UrlConnectionCallRegistry callRegistry) {
    this.execution = execution;
    this.operation = operation;
    this.callRegistry = callRegistry;
  }

  @Override
  @Nullable Object enterPhase(HttpURLConnection connection, ConnectionPhase phase) {
    try {
      return runPhase(connection, phase);
    } catch (RuntimeException | Error e) {
      storeFailure(connection, phase);
      throw e;
    }
  }

  private @Nullable Object runPhase(HttpURLConnection connection, ConnectionPhase phase) {
    boolean wasUnfinished = finalResult == null;
    ExecutionResult result = advanceExecution(connection, phase);
    OutputStream output = operation.takeOutput();
    endPhase(phase);
    if (result.thrown != null) {
      // As without Weir, a connect that was attempted and failed may be repeated.
      if (wasUnfinished && phase == ConnectionPhase.CONNECT && result.wasInvoked) {
        callRegistry.remove(connection);
      }
      return result.thrown;
    }
    ConnectionResponse response = (ConnectionResponse) result.value;
    if (response != null && (phase == ConnectionPhase.READ || response.thrown != null)) {
      if (!operation.hasBackupConnection()) {
        callRegistry.remove(connection);
      }
      // The connection now holds the response, so its original methods can return it.
      return wasUnfinished ? response.thrown : null;
    }
    if (phase == ConnectionPhase.CONNECT) {
      return MethodAdvice.shortCircuit(null);
    }
    return MethodAdvice.shortCircuit(
        output == null || UrlConnectionRequestView.isStreaming(connection)
            ? new RequestBodyOutputStream(output, this, connection)
            : output);
  }

  private ExecutionResult advanceExecution(HttpURLConnection connection, ConnectionPhase phase) {
    if (finalResult != null) {
      return finalResult;
    }
    operation.setTargetPhase(phase);
    ExecutionResult result = started ? execution.resume() : execution.run(operation);
    started = true;
    if (result != ExecutionResult.UNFINISHED) {
      finalResult = result;
      if (result.thrown != null) {
        if (result.timedOut || !result.wasInvoked || phase == ConnectionPhase.CONNECT) {
          operation.resetConnection(connection);
        }
        storeFailure(connection, phase);
      }
    }
    return result;
  }

  /**
   * Stores the call's failure in the connection. After a reset, it would otherwise send its request
   * again, without the body, if the advice were removed or skipped after an internal error.
   */
  private void storeFailure(HttpURLConnection connection, ConnectionPhase phase) {
    Throwable thrown = finalResult == null ? null : finalResult.thrown;
    if (thrown instanceof IOException && phase != ConnectionPhase.CONNECT) {
      ConnectionField.FAILURE.set(connection, thrown);
    }
  }

  boolean isOverdue() {
    return operation.isOverdue();
  }

  /** Ends an upload without its last chunk, and returns the reason for {@link #onUploadFailure}. */
  IOException abortUpload() {
    IOException failure = new SocketTimeoutException("a timeout stopped the upload before its end");
    operation.abortUpload(failure);
    return failure;
  }

  /**
   * Ends an attempt whose upload failed. Returns normally only if a fallback has replaced the
   * response.
   */
  void onUploadFailure(HttpURLConnection connection, IOException failure) throws IOException {
    if (!operation.recordIfUploadFailure(failure) || !tryBeginPhase()) {
      throw failure;
    }
    Throwable thrown = advanceExecution(connection, ConnectionPhase.WRITE).thrown;
    endPhase(ConnectionPhase.WRITE);
    if (thrown != null) {
      throw thrown instanceof IOException ? (IOException) thrown : failure;
    }
  }

  @Override
  @Nullable Object enterNestedPhase(HttpURLConnection connection, ConnectionPhase phase) {
    return operation.onNestedCall(connection, phase);
  }

  @Override
  void disconnect(HttpURLConnection connection) {
    operation.cancel();
    if (!tryBeginPhase()) {
      return;
    }
    if (finalResult == null) {
      execution.abandon();
      callRegistry.remove(connection);
    }
    endPhase(ConnectionPhase.DISCONNECT);
  }

  @Override
  void releasePermits() {
    execution.releasePermits();
  }
}
