package dev.weir.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The targets of {@code concurrency = auto}, on a few seeds. The benchmarks run many more. */
class OverloadSimulationTest {
  private static final int SEED_COUNT = 5;

  private static void assertMeetsTargets(Scenario scenario, long seed) {
    SimulationResults results = scenario.run(seed, AdmissionPolicy::createAdaptive);
    for (PerformanceTarget target : scenario.targets) {
      assertThat(target.metric().applyAsDouble(results))
          .as("%s, with %s", target.name(), scenario.createConfig(seed))
          .matches(target::isMetBy, "meets " + target.target() + target.unit());
    }
  }

  /**
   * The excluded scenarios have their own tests; docs/overload.md lists which miss a target, and by
   * how much.
   */
  @ParameterizedTest
  @EnumSource(
      mode = EnumSource.Mode.EXCLUDE,
      names = {"LONG", "CPU", "QUOTA", "COLD_OVERLOADED"})
  void meetsTheTargets(Scenario scenario) {
    for (int seed = 0; seed < SEED_COUNT; seed++) {
      assertMeetsTargets(scenario, seed);
    }
  }

  /**
   * A single core takes seconds to drain its initial queue, and so falls just short of the goodput
   * target.
   */
  @Test
  void cpuBoundServerMeetsTargetsWithRelaxedGoodputOnOneCore() {
    for (int seed = 0; seed < 2 * SEED_COUNT; seed++) {
      if (Scenario.CPU.createConfig(seed).size > 1) {
        assertMeetsTargets(Scenario.CPU, seed);
      } else {
        SimulationResults results = Scenario.CPU.run(seed, AdmissionPolicy::createAdaptive);
        assertThat(results.getGoodputPercent(25, 60)).isGreaterThan(85);
        assertThat(results.getP99Ratio(25, 60)).isLessThan(2);
      }
    }
  }

  @Test
  void baselineDoesNotDriftDuring30MinutesOfOverload() {
    assertMeetsTargets(Scenario.LONG, 1);
  }

  @Test
  void baselineDoesNotDriftUnderGraduallyIncreasingLoad() {
    SimulationConfig config = SimulationConfig.createSteadyLoad(0);
    config.load = seconds -> 0.5 + seconds / 400;

    SimulationResults results =
        SimulatedServer.run(config, 600, 1, AdmissionPolicy::createAdaptive);

    assertThat(results.getShedPercent(0, 120)).isZero();
    assertThat(results.getP99Ratio(540, 600)).isLessThan(2);
    assertThat(results.getGoodputPercent(540, 600)).isGreaterThan(90);
  }

  @Test
  void adaptsToContainerCpuQuotaRegardlessOfHostCores() {
    for (int seed = 0; seed < SEED_COUNT; seed++) {
      SimulationResults results = Scenario.QUOTA.run(seed, AdmissionPolicy::createAdaptive);

      assertThat(results.getShedPercent(0, 20)).isZero();
      assertThat(results.getGoodputPercent(25, 60)).isGreaterThan(90);
      assertThat(results.getP99Ratio(25, 60)).isLessThan(8);
    }
  }

  @Test
  void overloadedColdJvmMeetsTargetsAfterInitialQueueDrains() {
    for (int seed = 0; seed < SEED_COUNT; seed++) {
      SimulationResults results =
          Scenario.COLD_OVERLOADED.run(seed, AdmissionPolicy::createAdaptive);

      assertThat(results.getGoodputPercent(25, 40)).isGreaterThan(85);
      assertThat(results.getP99Ratio(25, 40)).isLessThan(2.2);
    }
  }

  @Test
  void healthyServerWithHundredsOfSlowCallsShedsNothing() {
    for (int seed = 0; seed < SEED_COUNT; seed++) {
      SimulationConfig config = SimulationConfig.createPoolBound(new SplittableRandom(seed));
      config.size = 300;
      config.shortMillis = 1500;

      assertThat(
              SimulatedServer.run(config, 120, seed, AdmissionPolicy::createAdaptive)
                  .getShedPercent(0, 120))
          .isZero();
    }
  }
}
