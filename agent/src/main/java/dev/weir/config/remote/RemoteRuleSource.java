package dev.weir.config.remote;

import dev.weir.config.RemoteRulesContent;
import dev.weir.event.Event;
import dev.weir.event.EventPublisher;
import dev.weir.event.InternalErrors;
import dev.weir.net.InternalHttpCall;
import dev.weir.net.TlsSocketFactoryBuilder;
import dev.weir.rule.settings.RemoteSpec;
import dev.weir.rule.settings.TlsSpec;
import java.io.IOException;
import java.net.URI;
import java.net.UnknownHostException;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Fetches rules repeatedly from one remote source on a dedicated thread, and retries during
 * outages.
 */
abstract class RemoteRuleSource implements Runnable {
  /** Receives all fetched content, changed or not, on the source's thread. */
  interface Listener {
    void onFetched(RemoteRuleSource source, RemoteRulesContent content);
  }

  private static final long INITIAL_BACKOFF_NANOS = TimeUnit.MILLISECONDS.toNanos(100);
  private static final long MAX_BACKOFF_NANOS = TimeUnit.SECONDS.toNanos(5);
  private static final int MAX_LOGGED_REASONS = 10;

  final RemoteSpec spec;
  final TlsSocketFactoryBuilder tls;

  private final Listener listener;
  private final CountDownLatch stopLatch = new CountDownLatch(1);
  private volatile @Nullable InternalHttpCall currentCall;

  /** The failure reasons logged since the last successful read. */
  private final Set<String> loggedReasons = new HashSet<>();

  private long consecutiveFailures;

  RemoteRuleSource(RemoteSpec spec, Listener listener) {
    this.spec = spec;
    this.listener = listener;
    TlsSpec tlsSpec = spec.tls;
    tls = new TlsSocketFactoryBuilder(tlsSpec.caFile, tlsSpec.keyStore, tlsSpec.keyStorePassword);
  }

  /** Fetches from {@code server}, and returns when the next fetch is due. */
  abstract void fetchAndWait(URI server) throws IOException, InterruptedException;

  @Override
  public final void run() {
    int serverIndex = 0;
    while (stopLatch.getCount() > 0) {
      URI server = spec.location.urls.get(serverIndex);
      try {
        if (!tryFetchAndWait(server)) {
          serverIndex = (serverIndex + 1) % spec.location.urls.size();
          long backoffExponent =
              Math.min(10, (consecutiveFailures - 1) / spec.location.urls.size());
          sleepWithJitter(Math.min(INITIAL_BACKOFF_NANOS << backoffExponent, MAX_BACKOFF_NANOS));
        }
      } catch (InterruptedException e) {
        // Some containers interrupt every thread. Only stop() ends this one.
      }
    }
  }

  private boolean tryFetchAndWait(URI server) throws InterruptedException {
    try {
      fetchAndWait(server);
      return true;
    } catch (IOException e) {
      recordFailure(server, e);
    } catch (RuntimeException | Error e) {
      consecutiveFailures++;
      InternalErrors.report("fetching remote rules", e);
    }
    return false;
  }

  /** Reports an outage once every server has failed and one has failed again. */
  private void recordFailure(URI server, IOException failure) {
    String message =
        failure instanceof UnknownHostException ? "unknown host" : failure.getMessage();
    String reason = server.getRawAuthority() + ": " + (message == null ? failure : message);
    if (++consecutiveFailures > spec.location.urls.size()
        && stopLatch.getCount() > 0
        && loggedReasons.size() < MAX_LOGGED_REASONS
        && loggedReasons.add(reason)) {
      EventPublisher.publish(
          new Event(
              Event.Kind.REMOTE_LOST,
              "cannot read " + spec.location + " (" + reason + "); the rules in force stay"));
    }
  }

  final void recordSuccess() {
    consecutiveFailures = 0;
    if (!loggedReasons.isEmpty()) {
      loggedReasons.clear();
      EventPublisher.publish(
          new Event(Event.Kind.REMOTE_BACK, "can read " + spec.location + " again"));
    }
  }

  final void notifyListener(RemoteRulesContent content) {
    // A redirect from http to https does not count: an attacker could have chosen its target.
    listener.onFetched(this, spec.location.usesTls() ? content.withTls() : content);
  }

  /** Returns a call that {@link #stop} aborts. */
  final InternalHttpCall openCall(URI url, TlsSocketFactoryBuilder tlsBuilder) throws IOException {
    InternalHttpCall call = new InternalHttpCall(url, tlsBuilder, toMillis(spec.timeoutNanos));
    currentCall = call;
    if (stopLatch.getCount() == 0) {
      call.close();
    }
    return call;
  }

  static int toMillis(long nanos) {
    return (int) TimeUnit.NANOSECONDS.toMillis(nanos);
  }

  /**
   * Subtracts up to 20% at random, so that instances that started together do not stay
   * synchronized.
   */
  static long applyJitter(long nanos) {
    return nanos - ThreadLocalRandom.current().nextLong(nanos / 5);
  }

  final void sleepWithJitter(long nanos) throws InterruptedException {
    boolean unused = stopLatch.await(applyJitter(nanos), TimeUnit.NANOSECONDS);
  }

  final void stop() {
    stopLatch.countDown();
    InternalHttpCall call = currentCall;
    try {
      if (call != null) {
        call.close();
      }
    } catch (IOException e) {
      InternalErrors.report("closing a remote source", e);
    }
  }
}
