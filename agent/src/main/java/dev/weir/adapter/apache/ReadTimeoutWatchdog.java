package dev.weir.adapter.apache;

import static dev.weir.adapter.apache.ExternalCalls.runExternal;

import dev.weir.adapter.spi.http.BodyReadWatchdog;
import java.net.SocketTimeoutException;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** Enforces a read timeout on a body that an asynchronous consumer streams. */
public final class ReadTimeoutWatchdog extends BodyReadWatchdog {
  private static final int POLLS_PER_TIMEOUT = 4;

  private final AsyncResponseTarget<?> responseTarget;
  private volatile @Nullable BooleanSupplier suspensionCheck;
  private boolean awaitsCapacity;

  ReadTimeoutWatchdog(AsyncResponseTarget<?> responseTarget, long readTimeoutNanos) {
    super(responseTarget.scheduler, readTimeoutNanos);
    this.responseTarget = responseTarget;
  }

  synchronized void start() {
    setHasDemand(!awaitsCapacity);
  }

  /** Version 4's consumers suspend the connection itself, which {@code check} detects. */
  public void setSuspensionCheck(BooleanSupplier check) {
    suspensionCheck = check;
  }

  /**
   * Version 5 stops reading until the consumer updates the capacity. Returns whether {@link
   * #onCapacityUpdate} must be called then, which is unnecessary without a timeout.
   */
  public synchronized boolean pauseUntilCapacityUpdate() {
    awaitsCapacity = true;
    setHasDemand(false);
    return readTimeoutNanos > 0;
  }

  /** Restarts the timeout, even if it was not paused. */
  public synchronized void onCapacityUpdate() {
    awaitsCapacity = false;
    setHasDemand(false);
    setHasDemand(true);
  }

  void runConsumerEvent(ExternalCalls.Action event) {
    beginSignal();
    try {
      runExternal(event);
    } finally {
      endSignal();
    }
  }

  @Override
  protected boolean isReadingSuspended() {
    BooleanSupplier check = suspensionCheck;
    return check != null && check.getAsBoolean();
  }

  @Override
  protected long getPollIntervalNanos() {
    return readTimeoutNanos / POLLS_PER_TIMEOUT;
  }

  @Override
  protected void onReadTimeout() {
    responseTarget.fail(
        new SocketTimeoutException(
            "reading the response body timed out after "
                + TimeUnit.NANOSECONDS.toMillis(readTimeoutNanos)
                + "ms"));
  }
}
