package dev.weir.bench;

import com.netflix.concurrency.limits.Limit;
import com.netflix.concurrency.limits.limit.Gradient2Limit;
import com.netflix.concurrency.limits.limit.VegasLimit;
import com.netflix.concurrency.limits.limiter.SimpleLimiter;
import dev.weir.simulation.AdmissionPolicy;
import dev.weir.time.Clock;
import dev.weir.time.CpuContentionGauge;

/**
 * The admission policies that are compared on a simulated server, each with its default settings.
 */
enum SimulatedLimiter {
  WEIR("Weir"),
  VEGAS("Vegas"),
  GRADIENT2("Gradient2"),
  NONE("No protection");

  final String title;

  SimulatedLimiter(String title) {
    this.title = title;
  }

  AdmissionPolicy createPolicy(Clock clock, CpuContentionGauge cpuGauge) {
    return switch (this) {
      case WEIR -> AdmissionPolicy.createAdaptive(clock, cpuGauge);
      case VEGAS -> createNetflixPolicy(VegasLimit.newDefault(), clock);
      case GRADIENT2 -> createNetflixPolicy(Gradient2Limit.newDefault(), clock);
      case NONE -> isCritical -> () -> {};
    };
  }

  private static AdmissionPolicy createNetflixPolicy(Limit limit, Clock clock) {
    SimpleLimiter<Void> limiter =
        SimpleLimiter.newBuilder().limit(limit).nanoClock(clock::getNanos).build();
    return isCritical ->
        limiter.acquire(null).<Runnable>map(listener -> listener::onSuccess).orElse(null);
  }
}
