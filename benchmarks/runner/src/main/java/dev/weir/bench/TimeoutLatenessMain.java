package dev.weir.bench;

import static com.google.common.base.Preconditions.checkState;

import com.google.common.base.Throwables;
import com.google.common.math.Quantiles;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse.BodyHandlers;
import java.util.Arrays;
import java.util.Collections;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import okhttp3.OkHttpClient;
import okhttp3.Request;
import org.jspecify.annotations.Nullable;

/**
 * Keeps calls blocked until they time out. Arguments: {@code KIND PORT CALL_COUNT WARM_UP_ROUNDS
 * ROUNDS}. Prints the number of timeouts, their median, 99th percentile and maximum lateness, and
 * the peak number of Weir threads.
 */
public final class TimeoutLatenessMain {
  static final int TIMEOUT_MILLIS = 1000;

  enum CallKind {
    ASYNC("java.net.http, async", "outbound = \"127.0.0.1\""),
    CONNECTION("HttpURLConnection", "outbound = \"127.0.0.1\""),
    OKHTTP("OkHttp, execute", "outbound = \"127.0.0.1\""),
    METHOD("a blocking method", "method = \"dev.weir.bench.App.hang\"");

    final String title;
    final String target;

    CallKind(String title, String target) {
      this.title = title;
      this.target = target;
    }
  }

  private final HttpClient client =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
  private final OkHttpClient okHttpClient = new OkHttpClient();
  private final Queue<Double> latenessSamplesMillis = new ConcurrentLinkedQueue<>();
  private final Queue<String> unexpectedResults = new ConcurrentLinkedQueue<>();
  private final CallKind kind;
  private final URI url;
  private final int callCount;
  private final int roundCount;
  private final int warmUpRoundCount;
  private final CountDownLatch callersFinished;

  private TimeoutLatenessMain(String[] args) {
    kind = CallKind.valueOf(args[0]);
    url = BenchmarkFiles.toLoopbackUrl(Integer.parseInt(args[1]), "/");
    callCount = Integer.parseInt(args[2]);
    warmUpRoundCount = Integer.parseInt(args[3]);
    roundCount = warmUpRoundCount + Integer.parseInt(args[4]);
    callersFinished = new CountDownLatch(callCount);
  }

  public static void main(String[] args) throws InterruptedException {
    new TimeoutLatenessMain(args).run();
  }

  private void run() throws InterruptedException {
    // Load the client's classes first. Otherwise loading would delay the first callers, which would
    // then stay synchronized in every round.
    TimeoutLatenessMain warmUpRun =
        new TimeoutLatenessMain(new String[] {kind.name(), "" + url.getPort(), "1", "1", "0"});
    warmUpRun.startCaller();
    warmUpRun.callersFinished.await();

    long startNanos = System.nanoTime();
    for (int i = 0; i < callCount; i++) {
      LockSupport.parkNanos(
          startNanos + i * (TIMEOUT_MILLIS * 1_000_000L / callCount) - System.nanoTime());
      startCaller();
    }
    long maxThreadCount = 0;
    do {
      maxThreadCount = Math.max(maxThreadCount, countWeirThreads());
    } while (!callersFinished.await(100, TimeUnit.MILLISECONDS));
    checkState(
        unexpectedResults.isEmpty(),
        "expected a Weir timeout, but got: %s",
        unexpectedResults.peek());
    var percentiles = Quantiles.percentiles().indexes(50, 99).compute(latenessSamplesMillis);
    System.out.printf(
        "%s %s %s %s %s%n",
        latenessSamplesMillis.size(),
        percentiles.get(50),
        percentiles.get(99),
        Collections.max(latenessSamplesMillis),
        maxThreadCount);
  }

  private void startCaller() {
    if (kind == CallKind.ASYNC) {
      callAsync(0);
    } else {
      new Thread(this::callBlocking).start();
    }
  }

  @SuppressWarnings("FutureReturnValueIgnored")
  private void callAsync(int round) {
    if (round == roundCount) {
      callersFinished.countDown();
      return;
    }
    long startNanos = System.nanoTime();
    client
        .sendAsync(HttpRequest.newBuilder(url).build(), BodyHandlers.discarding())
        .whenComplete((response, thrown) -> {
          recordResult(round, startNanos, thrown);
          callAsync(round + 1);
        });
  }

  private void callBlocking() {
    for (int round = 0; round < roundCount; round++) {
      long startNanos = System.nanoTime();
      try {
        if (kind == CallKind.METHOD) {
          App.hang();
        } else if (kind == CallKind.OKHTTP) {
          okHttpClient.newCall(new Request.Builder().url(url.toString()).build()).execute().close();
        } else {
          url.toURL().openStream().close();
        }
        recordResult(round, startNanos, null);
      } catch (IOException | InterruptedException | RuntimeException e) {
        recordResult(round, startNanos, e);
      }
    }
    callersFinished.countDown();
  }

  private void recordResult(int round, long startNanos, @Nullable Throwable thrown) {
    double latenessMillis = (System.nanoTime() - startNanos) / 1e6 - TIMEOUT_MILLIS;
    if (thrown == null
        || Throwables.getCausalChain(thrown).stream()
            .noneMatch(cause -> cause.toString().contains("stopped the call"))) {
      unexpectedResults.add(String.valueOf(thrown));
    } else if (round >= warmUpRoundCount) {
      latenessSamplesMillis.add(latenessMillis);
    }
  }

  /** Avoids getAllStackTraces, which would pause every thread and delay the timeouts. */
  private static long countWeirThreads() {
    ThreadGroup rootGroup = Thread.currentThread().getThreadGroup().getParent();
    Thread[] threads = new Thread[2 * rootGroup.activeCount()];
    rootGroup.enumerate(threads);
    return Arrays.stream(threads)
        .filter(Objects::nonNull)
        .filter(thread -> thread.getName().startsWith("weir-"))
        .count();
  }
}
