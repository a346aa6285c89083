package dev.weir.adapter.spi.http;

/**
 * Arbitrates between the abort of one attempt and the sending of its request: after an abort no
 * request is sent, so one that is reported as unsent stays unsent. A subclass shares the monitor.
 */
public class RequestSendState {
  private volatile boolean aborted;
  private boolean requestSent;

  /** A subclass may also return true for a stopped attempt whose abort action has not yet run. */
  public boolean isAborted() {
    return aborted;
  }

  public final synchronized void markAborted() {
    aborted = true;
  }

  /** Call it before each request is written. Returns false if the attempt is aborted. */
  public synchronized boolean tryBeginSend() {
    if (isAborted()) {
      return false;
    }
    requestSent = true;
    return true;
  }

  public final synchronized boolean isRequestSent() {
    return requestSent;
  }

  /** Returns true if no request has been sent, and then prevents one from being sent. */
  public final synchronized boolean tryPreventSend() {
    aborted |= !requestSent;
    return !requestSent;
  }
}
