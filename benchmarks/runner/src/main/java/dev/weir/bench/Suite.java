package dev.weir.bench;

import java.util.function.Predicate;

/** A group of measurements that {@link Bench} runs by name. */
interface Suite {
  String getName();

  /**
   * Whether all the code that it forks is in {@code src/bench/java8}, and so runs on a JDK before
   * 25.
   */
  default boolean supportsJava8() {
    return false;
  }

  /** Measures the rows that match {@code rowFilter}, and prints their tables. */
  void run(RunMode runMode, Predicate<String> rowFilter) throws Exception;
}
