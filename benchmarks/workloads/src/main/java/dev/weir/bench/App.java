package dev.weir.bench;

import java.util.function.IntSupplier;

/** The methods that the benchmarks' rules select by name. */
final class App {
  private App() {}

  static int run(IntSupplier work) {
    return work.getAsInt();
  }

  static void serve(String client) {}

  static void hang() throws InterruptedException {
    Thread.sleep(60_000);
  }

  static void marker() {}
}
