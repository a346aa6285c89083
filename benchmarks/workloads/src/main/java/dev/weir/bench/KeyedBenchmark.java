package dev.weir.bench;

import java.util.SplittableRandom;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;

/** One admitted call from a client drawn at random. */
@State(Scope.Thread)
public class KeyedBenchmark {
  @Param(WeirRules.NAME)
  public String library;

  @Param("100")
  public int keyCount;

  private final SplittableRandom random = new SplittableRandom(1);
  private String[] clients;
  private Consumer<String> limit;

  @Setup
  public void setUp() {
    clients = IntStream.range(0, keyCount).mapToObj(KeyedLimit::toIpAddress).toArray(String[]::new);
    limit = KeyedLimit.createPopulated(library, keyCount, i -> clients[i]);
  }

  @Benchmark
  public void call() {
    limit.accept(clients[random.nextInt(keyCount)]);
  }

  @TearDown
  public void verifyLimitRejects() {
    KeyedLimit.verifyRejects(library);
  }
}
