package dev.weir.simulation;

import java.util.SplittableRandom;
import java.util.function.DoubleUnaryOperator;

/** A simulated server and its traffic. Functions take the seconds since the start. */
public final class SimulationConfig {
  boolean isCpuBound;
  int size;
  double shortMillis;

  /** The standard deviation of the logarithm of a call's work. */
  double logStandardDeviation;

  double longMillis;
  double longCallFraction;

  /** As a multiple of the capacity that {@link #size} gives at full speed. */
  DoubleUnaryOperator load = seconds -> 0.5;

  DoubleUnaryOperator slowdown = seconds -> 1;
  DoubleUnaryOperator sizeFactor = seconds -> 1;

  /** The part of the load that is {@code shed-last}, in the same unit. */
  double highPriorityLoad;

  /** Additional calls, as a fraction of the load, that last from 2 to 30 s. */
  double streamFraction;

  /** Additional calls, as a fraction of the load, that last from 0.3 to 2 s. */
  double downloadFraction;

  /** When the whole JVM stops for 500 ms. */
  double[] pauseStartSeconds = {};

  /** The fraction of the cores' time that a container may use in each 100 ms. */
  double cpuQuota = 1;

  /** A pool of 8 to 48 connections, for calls of 10 to 60 ms. */
  static SimulationConfig createPoolBound(SplittableRandom random) {
    SimulationConfig config = new SimulationConfig();
    config.size = random.nextInt(8, 49);
    config.shortMillis = random.nextDouble(Math.max(10, config.size / 2.0), 60);
    config.logStandardDeviation = random.nextDouble(0.2, 0.7);
    return config;
  }

  /** 1 to 8 cores, for calls of 3 to 20 ms. */
  static SimulationConfig createCpuBound(SplittableRandom random) {
    SimulationConfig config = new SimulationConfig();
    config.isCpuBound = true;
    config.size = 1 << random.nextInt(4);
    config.shortMillis = random.nextDouble(3, 20);
    config.logStandardDeviation = random.nextDouble(0.2, 0.7);
    return config;
  }

  /** A pool of 20 for calls of 20 ms, at one load throughout. */
  public static SimulationConfig createSteadyLoad(double load) {
    SimulationConfig config = new SimulationConfig();
    config.size = 20;
    config.shortMillis = 20;
    config.logStandardDeviation = 0.4;
    config.load = seconds -> seconds < 10 ? Math.min(0.5, load) : load;
    return config;
  }

  double sampleWorkNanos(SplittableRandom random) {
    double millis = random.nextDouble() < longCallFraction ? longMillis : shortMillis;
    return millis
        * 1e6
        * Math.exp(
            logStandardDeviation * random.nextGaussian()
                - logStandardDeviation * logStandardDeviation / 2);
  }

  /** Returns the calls per second at full size and speed. */
  double getFullCapacity() {
    return cpuQuota
        * size
        * 1000
        / (longCallFraction * longMillis + (1 - longCallFraction) * shortMillis);
  }

  int getSizeAt(double seconds) {
    return (int) Math.round(size * sizeFactor.applyAsDouble(seconds));
  }

  double getCapacityAt(double seconds) {
    return getFullCapacity() * getSizeAt(seconds) / size / slowdown.applyAsDouble(seconds);
  }

  @Override
  public String toString() {
    return "%d %s, %.0f ms, spread %.2f"
        .formatted(size, isCpuBound ? "cores" : "connections", shortMillis, logStandardDeviation);
  }
}
