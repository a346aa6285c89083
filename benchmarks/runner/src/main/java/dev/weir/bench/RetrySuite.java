package dev.weir.bench;

import static com.google.common.base.Preconditions.checkState;

import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Predicate;

/** Measures how much retries amplify the load on a dependency that always fails. */
final class RetrySuite implements Suite {
  @Override
  public String getName() {
    return "retry";
  }

  @Override
  public void run(RunMode runMode, Predicate<String> rowFilter) throws IOException {
    int durationMillis = runMode.select(300, 10_000, 20_000);
    MarkdownTable table =
        new MarkdownTable(
            "Retries against a failing dependency",
            "`retry = 3` and no breaker, for %d s. The server returns 503 and counts its requests."
                .formatted(durationMillis / 1000),
            "Calls a second",
            "Calls made",
            "Calls received",
            "Received ÷ made");
    for (int rate : new int[] {100, 1000}) {
      if (rowFilter.test(Integer.toString(rate))) {
        measureAmplification(table, rate, durationMillis);
      }
    }
  }

  private static void measureAmplification(MarkdownTable table, int rate, int durationMillis)
      throws IOException {
    AtomicInteger receivedCount = new AtomicInteger();
    HttpServer failingServer =
        HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 1000);
    failingServer.createContext(
        "/",
        exchange -> {
          try (exchange) {
            receivedCount.addAndGet(exchange.getRequestURI().getPath().equals("/dead") ? 1 : 0);
            exchange.sendResponseHeaders(503, -1);
          }
        });
    failingServer.start();
    try {
      String rule = "outbound = \"127.0.0.1/dead\", retry = 3";
      int callCount =
          (int)
              ForkedJvm.measureUnderRule(
                  rule,
                  CallerMain.class,
                  failingServer.getAddress().getPort(),
                  rate,
                  durationMillis)[0];
      checkState(receivedCount.get() > callCount, "nothing was retried");
      table.printRow(
          rate,
          callCount,
          receivedCount.get(),
          MarkdownTable.formatRatio(receivedCount.get(), callCount));
    } finally {
      failingServer.stop(0);
    }
  }

  /** Sends requests and prints their number. Arguments: {@code PORT RATE MILLIS}. */
  public static final class CallerMain {
    private CallerMain() {}

    public static void main(String[] args) throws InterruptedException {
      int port = Integer.parseInt(args[0]);
      int durationMillis = Integer.parseInt(args[2]);
      // A cold JVM would fall behind the rate, and then send a burst.
      sendRequests(port, "/warm-up", 200, durationMillis / 8);
      System.out.println(sendRequests(port, "/dead", Integer.parseInt(args[1]), durationMillis));
    }

    private static int sendRequests(int port, String path, int rate, int durationMillis)
        throws InterruptedException {
      FixedRateClient client = new FixedRateClient(port, path, rate);
      Thread.sleep(durationMillis);
      var calls = client.stop();
      calls.forEach(call -> call.exceptionally(failure -> null).join());
      return calls.size();
    }
  }
}
