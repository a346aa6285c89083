package dev.weir.adapter.jdkhttpclient;

import static dev.weir.adapter.jdkhttpclient.HttpClientApi.invokeUnwrapped;

import dev.weir.adapter.spi.ProxyHandler;
import dev.weir.adapter.spi.ReflectionUtils;
import dev.weir.adapter.spi.http.BodyReadWatchdog;
import dev.weir.engine.http.ResponseRecorder;
import dev.weir.rule.text.TextFormat;
import dev.weir.time.AgentScheduler;
import java.lang.reflect.Method;
import java.nio.ByteBuffer;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CancellationException;
import org.jspecify.annotations.Nullable;

/**
 * Forwards a response body to a subscriber, records it, and enforces a read timeout. The subscriber
 * receives one signal at a time, and none after a terminal signal.
 */
final class BodySubscriberProxy extends BodyReadWatchdog {
  private final Object subscriber;
  private final @Nullable ResponseRecorder recorder;

  private @Nullable Object upstreamSubscription;
  private long demand;
  private @Nullable Throwable pendingError;

  /** A {@code readTimeoutNanos} of 0 disables the timeout. */
  BodySubscriberProxy(
      Object subscriber,
      AgentScheduler scheduler,
      long readTimeoutNanos,
      @Nullable ResponseRecorder recorder) {
    super(scheduler, readTimeoutNanos);
    this.subscriber = subscriber;
    this.recorder = recorder;
  }

  /**
   * The client calls a trusted subscriber without a thread switch, so the proxy of one is trusted
   * too.
   */
  Object asSubscriber() {
    Class<?> trustedType = HttpClientApi.TRUSTED_SUBSCRIBER;
    return ProxyHandler.createProxy(
        trustedType != null && trustedType.isInstance(subscriber)
            ? trustedType
            : HttpClientApi.BODY_SUBSCRIBER,
        this::handleSubscriberCall);
  }

  private @Nullable Object handleSubscriberCall(Method method, @Nullable Object[] arguments)
      throws Throwable {
    switch (method.getName()) {
      case "onSubscribe":
        onSubscribe(Objects.requireNonNull(arguments[0]));
        return null;
      case "onNext":
        onNext(Objects.requireNonNull(arguments[0]));
        return null;
      case "getBody":
      case "needsExecutor":
        return invokeUnwrapped(method, subscriber);
      default:
        if (!markEnded()) {
          return null;
        }
        if (recorder != null && method.getName().equals("onComplete")) {
          recorder.finish();
        }
        return invokeUnwrapped(method, subscriber, arguments);
    }
  }

  private void onSubscribe(Object subscription) throws Throwable {
    boolean isActive;
    synchronized (this) {
      upstreamSubscription = subscription;
      isActive = !hasEnded();
      beginSignal();
    }
    if (!isActive) {
      invokeUnwrapped(HttpClientApi.CANCEL, subscription);
    }
    sendSignal(
        HttpClientApi.ON_SUBSCRIBE,
        ProxyHandler.createProxy(HttpClientApi.SUBSCRIPTION, this::handleSubscriptionCall));
  }

  /** A fallback body arrives as single buffers, and a network body as lists of buffers. */
  private void onNext(Object item) throws Throwable {
    synchronized (this) {
      if (hasEnded()) {
        return;
      }
      demand--;
      setHasDemand(demand != 0);
      beginSignal();
    }
    List<?> buffers = item instanceof List ? (List<?>) item : Collections.singletonList(item);
    for (int i = 0; recorder != null && i < buffers.size(); i++) {
      ByteBuffer buffer = ((ByteBuffer) buffers.get(i)).duplicate();
      byte[] bytes = new byte[buffer.remaining()];
      buffer.get(bytes);
      recorder.write(bytes, 0, bytes.length);
    }
    sendSignal(HttpClientApi.ON_NEXT, buffers);
  }

  private void sendSignal(Method method, Object argument) throws Throwable {
    try {
      invokeUnwrapped(method, subscriber, argument);
    } finally {
      endSignal();
      sendPendingError();
    }
  }

  private @Nullable Object handleSubscriptionCall(Method method, @Nullable Object[] arguments)
      throws Throwable {
    if (arguments.length == 0) {
      markEnded();
    } else {
      addDemand((Long) Objects.requireNonNull(arguments[0]));
    }
    return invokeUnwrapped(method, Objects.requireNonNull(getUpstreamSubscription()), arguments);
  }

  private synchronized @Nullable Object getUpstreamSubscription() {
    return upstreamSubscription;
  }

  private synchronized void addDemand(long count) {
    demand += Math.min(Math.max(0, count), Long.MAX_VALUE - demand);
    setHasDemand(demand != 0);
  }

  @Override
  protected void onReadTimeout() {
    fail(
        HttpClientApi.createTimeoutException(
            "reading the response body exceeded a rule's timeout of "
                + TextFormat.formatDuration(readTimeoutNanos)));
  }

  /** Closes the exchange, unless the body has ended. */
  void discard() {
    fail(new CancellationException("the response was discarded"));
  }

  private void fail(Throwable error) {
    Object subscription;
    synchronized (this) {
      if (!markEnded()) {
        return;
      }
      pendingError = error;
      subscription = upstreamSubscription;
    }
    // Signal the error first: on cancellation, the client fails the response with a different
    // exception.
    try {
      sendPendingError();
    } finally {
      if (subscription != null) {
        ReflectionUtils.invokeMethod(HttpClientApi.CANCEL, subscription);
      }
    }
  }

  private void sendPendingError() {
    Throwable error;
    synchronized (this) {
      if (upstreamSubscription == null || isSignalActive() || pendingError == null) {
        return;
      }
      error = pendingError;
      pendingError = null;
    }
    ReflectionUtils.invokeMethod(HttpClientApi.ON_ERROR, subscriber, error);
  }
}
