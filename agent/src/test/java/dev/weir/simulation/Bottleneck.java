package dev.weir.simulation;

import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.PriorityQueue;
import java.util.Queue;

/** What limits a simulated server's throughput. */
abstract class Bottleneck {
  final Queue<Job> jobsInService =
      new PriorityQueue<>(Comparator.comparingDouble(job -> job.completionNanos));

  /** The number of connections or cores. */
  int size;

  /** The cumulative work that a call in service since the start would have received. */
  double progressNanos;

  abstract void addJob(Job job);

  /** The work that each call in service gets in a nanosecond. */
  abstract double getServiceRate();

  /** Starts waiting jobs if {@link #size} allows. */
  void startWaitingJobs() {}

  final void startJob(Job job) {
    job.completionNanos = progressNanos + job.workNanos;
    jobsInService.add(job);
  }

  final long getNanosToNextCompletion() {
    return jobsInService.isEmpty()
        ? Long.MAX_VALUE / 2
        : (long)
            Math.ceil(
                Math.max(0, jobsInService.peek().completionNanos - progressNanos)
                    / getServiceRate());
  }

  /** Returns the work done. */
  final double advanceTime(long durationNanos) {
    double workPerJob = durationNanos * getServiceRate();
    progressNanos += workPerJob;
    return workPerJob * jobsInService.size();
  }

  final Job removeCompletedJob() {
    Job job = jobsInService.remove();
    startWaitingJobs();
    return job;
  }

  /** Calls queue in order for a connection. */
  static final class ConnectionPool extends Bottleneck {
    private final Queue<Job> waitingJobs = new ArrayDeque<>();

    @Override
    void addJob(Job job) {
      waitingJobs.add(job);
      startWaitingJobs();
    }

    @Override
    void startWaitingJobs() {
      while (jobsInService.size() < size && !waitingJobs.isEmpty()) {
        startJob(waitingJobs.remove());
      }
    }

    @Override
    double getServiceRate() {
      return 1;
    }
  }

  /** All calls share the cores. */
  static final class CpuCores extends Bottleneck {
    @Override
    void addJob(Job job) {
      startJob(job);
    }

    @Override
    double getServiceRate() {
      return Math.min(1, (double) size / Math.max(1, jobsInService.size()));
    }
  }
}
