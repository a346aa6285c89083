package com.example.demo;

import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;

/** Sends requests and prints the responses. */
final class DemoClient {
  private final HttpClient client =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

  /**
   * Sends a request {@code requestCount} times, and fails unless each response has {@code
   * expectedStatus} and contains {@code expectedText}.
   */
  void sendAndExpect(
      int requestCount, String method, URI url, int expectedStatus, String expectedText)
      throws IOException, InterruptedException {
    for (int i = 0; i < requestCount; i++) {
      HttpResponse<String> response =
          client.send(createRequest(method, url), BodyHandlers.ofString());
      System.out.printf(
          "  %-4s %-10s -> %d  %s%n",
          method, url.getPath(), response.statusCode(), response.body().strip());
      if (response.statusCode() != expectedStatus || !response.body().contains(expectedText)) {
        throw new IllegalStateException(
            "The demo expected " + expectedStatus + " " + expectedText + " from " + url);
      }
    }
  }

  /** Sends a GET request asynchronously, and returns the future response body. */
  CompletableFuture<String> getAsync(URI url) {
    return client
        .sendAsync(createRequest("GET", url), BodyHandlers.ofString())
        .thenApply(HttpResponse::body);
  }

  private static HttpRequest createRequest(String method, URI url) {
    return HttpRequest.newBuilder(url)
        .method(method, BodyPublishers.noBody())
        .timeout(Duration.ofSeconds(30))
        .build();
  }
}
