package dev.weir.simulation;

import java.util.List;
import java.util.SplittableRandom;
import java.util.function.DoubleUnaryOperator;

/** An overload scenario. A seed determines both the server's parameters and its traffic. */
public enum Scenario {
  POOL("Fixed pool", 140, createSurgeTargets()),
  CPU("CPU-bound", 140, createSurgeTargets()),
  MIXED("5 ms and 150 ms endpoints", 140, createSurgeTargets()),
  STREAMS("Streams and downloads", 140, createSurgeTargets()),
  SLOWER(
      "Dependency 5x slower",
      80,
      List.of(
          PerformanceTarget.ofShedRate("while slower", 3, 20, 50),
          PerformanceTarget.ofShedRate("afterwards", 0.1, 55, 80))),
  HALVED(
      "Capacity halves and returns",
      120,
      List.of(
          PerformanceTarget.ofGoodput("while halved", 45, 80),
          PerformanceTarget.ofP99("while halved", 45, 80),
          PerformanceTarget.ofGoodput("once back", 85, 120),
          PerformanceTarget.ofP99("once back", 85, 120))),
  COLD("Cold JVM at half load", 60, List.of(PerformanceTarget.ofShedRate("at 0.5x", 0.1, 0, 60))),
  COLD_OVERLOADED("Cold JVM at 3x", 60, createStartupTargets()),
  STARTS_OVERLOADED("Starts overloaded", 60, createStartupTargets()),
  PAUSE(
      "500 ms pause",
      120,
      List.of(
          PerformanceTarget.ofShedRate("at 0.5x", 0.1, 0, 30),
          PerformanceTarget.ofShedRate("at 0.8x", 2, 30, 70),
          PerformanceTarget.ofGoodput("at 3x", 75, 120))),
  LONG(
      "30 minutes of overload",
      1845,
      List.of(
          PerformanceTarget.ofWorstMinuteGoodput(25, 30),
          PerformanceTarget.ofWorstMinuteP99(25, 30),
          PerformanceTarget.ofRecoveryTime(1825, 1845))),
  HIGH_PRIORITY(
      "shed-last at 0.2x to 0.8x",
      60,
      List.of(
          PerformanceTarget.ofHighPrioritySuccess(25, 60),
          PerformanceTarget.ofGoodput("at 3x", 25, 60),
          PerformanceTarget.ofP99("at 3x", 25, 60))),
  QUOTA("CPU quota", 140, createSurgeTargets());

  public final String title;
  private final int durationSeconds;

  @SuppressWarnings("ImmutableEnumChecker")
  public final List<PerformanceTarget> targets;

  Scenario(String title, int durationSeconds, List<PerformanceTarget> targets) {
    this.title = title;
    this.durationSeconds = durationSeconds;
    this.targets = targets;
  }

  private static double getSurgeLoad(double seconds) {
    return seconds < 20 ? 0.5 : seconds < 60 ? 3 : seconds < 80 ? 0.5 : 0.8;
  }

  private static List<PerformanceTarget> createSurgeTargets() {
    return List.of(
        PerformanceTarget.ofGoodput("at 3x", 25, 60),
        PerformanceTarget.ofP99("at 3x", 25, 60),
        PerformanceTarget.ofShedRate("at 0.5x", 0.1, 0, 20),
        PerformanceTarget.ofShedRate("at 0.8x", 2, 80, 140),
        PerformanceTarget.ofRecoveryTime(60, 80));
  }

  private static List<PerformanceTarget> createStartupTargets() {
    return List.of(
        PerformanceTarget.ofGoodput("at 3x", 5, 40),
        PerformanceTarget.ofP99("at 3x", 5, 40),
        PerformanceTarget.ofRecoveryTime(40, 60));
  }

  public SimulationResults run(long seed, AdmissionPolicy.Factory policyFactory) {
    return SimulatedServer.run(createConfig(seed), durationSeconds, seed, policyFactory);
  }

  @SuppressWarnings(
      "EnumOrdinal") // The ordinal only gives each scenario a different random sequence.
  public SimulationConfig createConfig(long seed) {
    SplittableRandom random = new SplittableRandom(seed * 1000 + ordinal());
    boolean isCpuBound = this == CPU || this == COLD || this == COLD_OVERLOADED || this == QUOTA;
    SimulationConfig config =
        isCpuBound
            ? SimulationConfig.createCpuBound(random)
            : SimulationConfig.createPoolBound(random);
    config.load = Scenario::getSurgeLoad;
    // Code that is not yet compiled runs five times slower at first.
    DoubleUnaryOperator jitSlowdown = seconds -> 1 + 4 * Math.exp(-seconds / 4);
    switch (this) {
      case POOL, CPU -> {}
      case MIXED -> {
        config.shortMillis = 5;
        config.longMillis = 150;
        config.longCallFraction = random.nextDouble(0.05, 0.5);
      }
      case STREAMS -> {
        config.streamFraction = random.nextDouble(0.002, 0.02);
        config.downloadFraction = random.nextDouble(0.005, 0.03);
      }
      case SLOWER -> {
        config.size *= 5;
        config.load = seconds -> 0.1;
        config.slowdown = seconds -> seconds >= 20 && seconds < 50 ? 5 : 1;
      }
      case HALVED -> {
        config.sizeFactor = seconds -> seconds >= 40 && seconds < 80 ? 0.5 : 1;
        config.load = seconds -> seconds < 20 ? 0.5 : seconds >= 40 && seconds < 80 ? 1.5 : 3;
      }
      case COLD -> {
        config.slowdown = jitSlowdown;
        config.load = seconds -> 0.5 / jitSlowdown.applyAsDouble(seconds);
      }
      case COLD_OVERLOADED -> {
        config.slowdown = jitSlowdown;
        config.load = seconds -> (seconds < 40 ? 3 : 0.5) / jitSlowdown.applyAsDouble(seconds);
      }
      case STARTS_OVERLOADED -> {
        // The backlog that builds during startup occupies every thread at once.
        config.pauseStartSeconds = new double[] {0};
        config.load = seconds -> seconds < 40 ? 3 : 0.5;
      }
      case PAUSE -> {
        config.pauseStartSeconds = new double[] {15, 45, 95};
        config.load = seconds -> seconds < 30 ? 0.5 : seconds < 70 ? 0.8 : 3;
      }
      case LONG -> config.load = seconds -> seconds < 20 || seconds >= 1825 ? 0.5 : 3;
      case HIGH_PRIORITY -> config.highPriorityLoad = random.nextDouble(0.2, 0.8);
      case QUOTA -> {
        config.cpuQuota = config.size / 16.0;
        config.size = 16;
      }
    }
    return config;
  }
}
