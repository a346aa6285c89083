package dev.weir.bench;

import java.util.function.Function;
import java.util.function.IntSupplier;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;

/**
 * Measures one admitted call. A fork uses only one implementation, so the interface call is
 * inlined.
 */
@State(Scope.Benchmark)
public class GuardBenchmark implements IntSupplier {
  @Param("0")
  public int workloadIndex;

  @Param("0")
  public int implementationIndex;

  private Function<Capacity, GuardedCall> factory;
  private GuardedCall guardedCall;

  @Setup
  public void setUp() {
    factory = Workload.ALL.get(workloadIndex).implementations.get(implementationIndex).factory;
    guardedCall = factory.apply(Capacity.UNLIMITED);
    // Some peers initialize on their first call, which would consume the warm-up time.
    call();
  }

  @Benchmark
  public int call() {
    return guardedCall.call(this);
  }

  /** The guarded work: a field read, which the JIT compiler cannot constant-fold. */
  @Override
  public int getAsInt() {
    return workloadIndex;
  }

  /**
   * Runs after the measurement, so that rejections do not affect how the measured code is compiled.
   */
  @TearDown
  public void verifyGuardsReject() {
    Workload.ALL.get(workloadIndex).guards.forEach(guard -> guard.verifyRejects(factory));
  }
}
