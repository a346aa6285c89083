package com.example.demo;

import java.net.URI;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;

/** A batch of concurrent requests for one URL. */
final class ConcurrentRequests {
  private final List<CompletableFuture<String>> responses;

  ConcurrentRequests(DemoClient client, int requestCount, URI url) {
    responses = Stream.generate(() -> client.getAsync(url)).limit(requestCount).toList();
  }

  /**
   * Counts the responses that contain each of {@code texts}, and fails unless the counts add up to
   * all responses.
   */
  void expectResponses(String... texts) {
    long matchedCount = 0;
    for (String text : texts) {
      long count = responses.stream().filter(response -> response.join().contains(text)).count();
      System.out.printf("  %3d of the requests: Weir %s%n", count, text);
      matchedCount += count;
    }
    if (matchedCount != responses.size()) {
      throw new IllegalStateException("The demo expected only " + List.of(texts));
    }
  }
}
