package dev.weir.bench;

import static com.google.common.base.Preconditions.checkState;

import java.io.IOException;
import java.util.Collections;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;

/**
 * Repeatedly sends {@code requests} to a loopback server. Each must return {@code expectedStatus}.
 */
record LoadGenerator(ForkedJvm server, int port, List<byte[]> requests, int expectedStatus)
    implements AutoCloseable {
  static final int CONNECTION_COUNT = 4;

  /**
   * Starts a server that prints its port as {@link OkServer} does. Closing the result stops the
   * server.
   */
  static LoadGenerator startServer(
      List<String> programArguments,
      List<byte[]> requests,
      int expectedStatus,
      String... jvmOptions)
      throws IOException {
    ForkedJvm server = new ForkedJvm(BenchmarkFiles.withFixedHeap(jvmOptions), programArguments);
    return new LoadGenerator(server, server.awaitPort(OkServer.NAME), requests, expectedStatus);
  }

  /** Starts an {@link OkServer}, which must admit all {@code requests}. */
  static LoadGenerator startTomcat(List<byte[]> requests, String... jvmOptions) throws IOException {
    return startServer(
        BenchmarkFiles.getTomcatArguments(OkServer.class), requests, 200, jvmOptions);
  }

  double[] runFor(int durationMillis) throws Exception {
    long endNanos = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(durationMillis);
    return runUntil(() -> System.nanoTime() - endNanos >= 0);
  }

  /**
   * Sends load until {@code isDone}. Returns the requests per second, the server's CPU microseconds
   * per request, and the maximum latency in milliseconds.
   */
  double[] runUntil(BooleanSupplier isDone) throws Exception {
    ExecutorService executor = Executors.newFixedThreadPool(CONNECTION_COUNT);
    try {
      long cpuNanosBefore = getServerCpuNanos();
      long startNanos = System.nanoTime();
      Callable<LongSummaryStatistics> client = () -> sendUntil(isDone);
      var latenciesNanos = new LongSummaryStatistics();
      for (Future<LongSummaryStatistics> future :
          executor.invokeAll(Collections.nCopies(CONNECTION_COUNT, client))) {
        latenciesNanos.combine(future.get());
      }
      return new double[] {
        latenciesNanos.getCount() * 1e9 / (System.nanoTime() - startNanos),
        (getServerCpuNanos() - cpuNanosBefore) / 1e3 / latenciesNanos.getCount(),
        latenciesNanos.getMax() / 1e6
      };
    } finally {
      executor.shutdownNow();
    }
  }

  private LongSummaryStatistics sendUntil(BooleanSupplier isDone) throws IOException {
    try (KeepAliveConnection connection = new KeepAliveConnection(port)) {
      var latenciesNanos = new LongSummaryStatistics();
      do {
        long sendNanos = System.nanoTime();
        int actualStatus =
            connection.send(requests.get(ThreadLocalRandom.current().nextInt(requests.size())));
        latenciesNanos.accept(System.nanoTime() - sendNanos);
        checkState(
            actualStatus == expectedStatus,
            "got status %s, expected %s",
            actualStatus,
            expectedStatus);
      } while (!isDone.getAsBoolean());
      return latenciesNanos;
    }
  }

  /** Repeats {@code request} until it returns {@code awaitedStatus}. */
  void awaitStatus(byte[] request, int awaitedStatus) throws IOException {
    try (KeepAliveConnection connection = new KeepAliveConnection(port)) {
      BenchmarkChecks.waitUntil(
          "the status was " + awaitedStatus, () -> connection.send(request) == awaitedStatus);
    }
  }

  private long getServerCpuNanos() {
    return server.getProcessHandle().info().totalCpuDuration().orElseThrow().toNanos();
  }

  @Override
  public void close() {
    server.close();
  }
}
