package dev.weir.simulation;

import static dev.weir.testing.ManualClock.MILLI;
import static dev.weir.testing.ManualClock.SECOND;

import dev.weir.testing.ManualClock;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.SplittableRandom;

/**
 * A discrete-event simulation of a servlet container: open-loop Poisson arrivals, a backlog that
 * the agent cannot see, 200 threads, an admission policy, and a bottleneck.
 */
public final class SimulatedServer {
  private static final int THREAD_COUNT = 200;
  private static final int MAX_BACKLOG = 8192;
  private static final long TICK_NANOS = 5 * MILLI;
  private static final long QUOTA_PERIOD_NANOS = 100 * MILLI;
  private static final long PAUSE_NANOS = 500 * MILLI;
  private static final double REJECTION_CPU_NANOS = 50_000;

  private final SimulationConfig config;
  private final SplittableRandom random;
  private final ManualClock clock = new ManualClock();
  private final AdmissionPolicy admissionPolicy;
  private final Bottleneck bottleneck;
  private final SimulationResults results;
  private final Queue<Job> backlog = new ArrayDeque<>();
  private final Queue<Job> streams =
      new PriorityQueue<>(Comparator.comparingDouble(j -> j.completionNanos));

  private long now;
  private long pausedUntilNanos;
  private int busyThreadCount;
  private double cpuNanosInPeriod;
  private double measuredSlowdown = 1;
  private long measuredAtNanos;

  private SimulatedServer(
      SimulationConfig config,
      int durationSeconds,
      long seed,
      AdmissionPolicy.Factory policyFactory) {
    this.config = config;
    random = new SplittableRandom(seed);
    admissionPolicy = policyFactory.createPolicy(clock, this::getSlowdown);
    bottleneck = config.isCpuBound ? new Bottleneck.CpuCores() : new Bottleneck.ConnectionPool();
    results = new SimulationResults(config, durationSeconds);
  }

  public static SimulationResults run(
      SimulationConfig config,
      int durationSeconds,
      long seed,
      AdmissionPolicy.Factory policyFactory) {
    SimulatedServer server = new SimulatedServer(config, durationSeconds, seed, policyFactory);
    server.runUntil(durationSeconds * SECOND + SimulationResults.CLIENT_TIMEOUT_NANOS);
    return server.results;
  }

  private void runUntil(long endNanos) {
    long nextTickNanos = 0;
    long nextArrivalNanos = 1;
    while (now < endNanos) {
      boolean isPaused = now < pausedUntilNanos;
      long nextCompletionNanos =
          isPaused ? Long.MAX_VALUE : now + bottleneck.getNanosToNextCompletion();
      long nextStreamEndNanos =
          isPaused || streams.isEmpty()
              ? Long.MAX_VALUE
              : Math.max(now, (long) streams.peek().completionNanos);
      long nextEventNanos =
          Math.min(
              Math.min(nextTickNanos, nextArrivalNanos),
              Math.min(nextCompletionNanos, nextStreamEndNanos));
      cpuNanosInPeriod += isPaused ? 0 : bottleneck.advanceTime(nextEventNanos - now);
      clock.advance(nextEventNanos - now);
      now = nextEventNanos;
      if (nextEventNanos == nextTickNanos) {
        onTick();
        nextTickNanos += TICK_NANOS;
      } else if (nextEventNanos == nextCompletionNanos) {
        busyThreadCount--;
        completeJob(bottleneck.removeCompletedJob());
      } else if (nextEventNanos == nextStreamEndNanos) {
        completeJob(streams.remove());
      } else {
        nextArrivalNanos += onArrival();
      }
      while (now >= pausedUntilNanos && busyThreadCount < THREAD_COUNT && !backlog.isEmpty()) {
        dispatchJob(backlog.remove());
      }
    }
  }

  /** Like the real gauge, returns the measurement that the previous invocation triggered. */
  private double getSlowdown() {
    double previousSlowdown = now - measuredAtNanos < 3 * SECOND ? measuredSlowdown : 1;
    double runnableCount = bottleneck.jobsInService.size() + 1;
    measuredSlowdown =
        config.isCpuBound ? Math.max(1, runnableCount / (config.size * config.cpuQuota)) : 1;
    measuredAtNanos = now;
    return previousSlowdown;
  }

  private void onTick() {
    bottleneck.size = config.getSizeAt(now / 1e9);
    bottleneck.startWaitingJobs();
    double quotaNanos = config.cpuQuota * config.size * QUOTA_PERIOD_NANOS;
    if (now % QUOTA_PERIOD_NANOS == 0) {
      cpuNanosInPeriod = Math.max(0, cpuNanosInPeriod - quotaNanos);
    } else if (config.cpuQuota < 1 && cpuNanosInPeriod >= quotaNanos) {
      pausedUntilNanos = now - now % QUOTA_PERIOD_NANOS + QUOTA_PERIOD_NANOS;
    }
    for (double pauseSecond : config.pauseStartSeconds) {
      if (now == (long) (pauseSecond * SECOND)) {
        pausedUntilNanos = now + PAUSE_NANOS;
      }
    }
  }

  /** Returns the time to the next arrival. */
  private long onArrival() {
    double load = config.load.applyAsDouble(now / 1e9);
    double totalLoadFactor = 1 + config.streamFraction + config.downloadFraction;
    double jobTypeDraw = random.nextDouble(totalLoadFactor) - 1;
    Job job = new Job();
    job.arrivedNanos = now;
    job.isHighPriority = random.nextDouble() * load < config.highPriorityLoad;
    job.isStream = jobTypeDraw >= 0;
    job.workNanos =
        !job.isStream
            ? config.sampleWorkNanos(random) * config.slowdown.applyAsDouble(now / 1e9)
            : jobTypeDraw < config.streamFraction
                ? random.nextDouble(2e9, 30e9)
                : random.nextDouble(0.3e9, 2e9);
    results.recordArrival(job);
    if (backlog.size() < MAX_BACKLOG) {
      backlog.add(job);
    } else {
      results.recordShed(job);
    }
    return (long)
        (random.nextExponential() * 1e9 / (load * totalLoadFactor * config.getFullCapacity()));
  }

  private void dispatchJob(Job job) {
    job.releaseCallback = admissionPolicy.tryAdmit(job.isHighPriority);
    if (job.releaseCallback == null) {
      results.recordShed(job);
      if (!config.isCpuBound) {
        return;
      }
      job.workNanos = REJECTION_CPU_NANOS;
    } else if (job.isStream) {
      job.completionNanos = now + job.workNanos;
      streams.add(job);
      return;
    }
    busyThreadCount++;
    bottleneck.addJob(job);
  }

  private void completeJob(Job job) {
    if (job.releaseCallback != null) {
      job.releaseCallback.run();
      results.recordResponse(job, now);
    }
  }
}
