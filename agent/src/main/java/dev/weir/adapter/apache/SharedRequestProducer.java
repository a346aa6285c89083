package dev.weir.adapter.apache;

import static dev.weir.adapter.apache.ApacheReflection.isInstanceOf;
import static dev.weir.adapter.apache.ApacheReflection.readField;

import java.io.IOException;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Shares the application's request producer among attempts, one at a time. The request is obtained
 * once, and the producer is notified only of the end of the last attempt, so that an unsent body
 * stays intact. A subclass shares the monitor.
 */
public abstract class SharedRequestProducer<V extends HttpCoreRequestView> {
  private final boolean isBuiltInProducer;

  /** The blocking facade of version 5 writes its entity once, even if that is repeatable. */
  private final boolean hasOneShotBody;

  private @Nullable Object currentAttemptProducer;

  /** Whether some of the body has been read since it was last rewound. */
  private boolean needsRewind;

  private boolean bodyPartiallyRead;

  protected SharedRequestProducer(Object producer) {
    isBuiltInProducer =
        ApacheVersion.isApacheType(producer.getClass())
            && isInstanceOf(producer, "BasicRequestProducer", "BasicAsyncRequestProducer")
            && readField(producer, "request") != null;
    hasOneShotBody = isInstanceOf(producer, "ClassicToAsyncRequestProducer");
  }

  /** Obtains the request from the producer. Returns null if the producer has none yet. */
  protected abstract @Nullable Object captureRequest() throws Exception;

  /** Returns null if {@code request} has no target host, which the client reports itself. */
  protected abstract @Nullable V createRequestView(Object request);

  /** Returns the object that describes the body, or null if there is no body. */
  protected abstract @Nullable Object getEntity();

  /** Returns a producer that behaves as if the request had not been captured. */
  protected abstract Object createUnguardedProducer();

  /**
   * Creates the producer for a new attempt, and passes it to {@link #beginAttempt}.
   *
   * @param backupHost null to keep the target
   */
  protected abstract Object createAttemptProducer(
      @Nullable Object backupHost, Object requestToSend, Consumer<Exception> onInternalError)
      throws IOException;

  protected abstract boolean isProducerRepeatable();

  protected abstract void resetProducer();

  protected abstract void failProducer(Exception failure);

  protected abstract void releaseProducer();

  /** Returns whether the producer is an Apache class whose request is read without side effects. */
  public final boolean isBuiltInProducer() {
    return isBuiltInProducer;
  }

  /** The client's producers retain part of a partially sent body, and would send it first. */
  final boolean isReplayable() {
    synchronized (this) {
      if (getEntity() == null || bodyPartiallyRead) {
        return !bodyPartiallyRead;
      }
    }
    return !hasOneShotBody
        && isProducerRepeatable()
        && !RepeatableEntities.mayReadStream(getEntity());
  }

  /** Lets {@code attemptProducer} read the body, and the previous attempt's producer no longer. */
  protected final void beginAttempt(Object attemptProducer) throws IOException {
    synchronized (this) {
      if (bodyPartiallyRead) {
        throw new IOException("the request body has already been partially sent");
      }
      currentAttemptProducer = attemptProducer;
    }
    rewindBody();
  }

  public final void rewindBody() {
    synchronized (this) {
      if (!needsRewind) {
        return;
      }
      needsRewind = false;
    }
    resetProducer();
  }

  public final synchronized boolean isCurrentProducer(Object attemptProducer) {
    return currentAttemptProducer == attemptProducer;
  }

  /** Returns false if {@code attemptProducer} may no longer read the body. */
  public final synchronized boolean tryBeginReading(Object attemptProducer) {
    if (currentAttemptProducer != attemptProducer) {
      return false;
    }
    needsRewind = true;
    bodyPartiallyRead = true;
    return true;
  }

  public final synchronized void onBodyEnd() {
    bodyPartiallyRead = false;
  }

  final void release() {
    synchronized (this) {
      currentAttemptProducer = null;
    }
    releaseProducer();
  }
}
