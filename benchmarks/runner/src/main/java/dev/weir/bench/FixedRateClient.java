package dev.weir.bench;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;

/** Requests one path from a loopback server at a fixed rate, regardless of response times. */
final class FixedRateClient {
  private final HttpClient client =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
  private final ScheduledExecutorService scheduler = Executors.newSingleThreadScheduledExecutor();
  private final List<CompletableFuture<HttpResponse<Void>>> calls = new ArrayList<>();

  @SuppressWarnings("FutureReturnValueIgnored")
  FixedRateClient(int port, String path, int requestsPerSecond) {
    HttpRequest request = HttpRequest.newBuilder(BenchmarkFiles.toLoopbackUrl(port, path)).build();
    scheduler.scheduleAtFixedRate(
        () -> calls.add(client.sendAsync(request, BodyHandlers.discarding())),
        0,
        1_000_000_000L / requestsPerSecond,
        NANOSECONDS);
  }

  /** Stops sending, and returns every call that was made. */
  List<CompletableFuture<HttpResponse<Void>>> stop() throws InterruptedException {
    scheduler.shutdown();
    scheduler.awaitTermination(1, TimeUnit.MINUTES);
    return calls;
  }
}
