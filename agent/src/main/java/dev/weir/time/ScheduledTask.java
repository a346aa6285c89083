package dev.weir.time;

import java.util.List;
import java.util.TreeSet;

/** A task that the {@link AgentScheduler} runs once. */
public final class ScheduledTask implements Comparable<ScheduledTask> {
  final long dueNanos;
  final Runnable task;
  private final TaskStripe stripe;
  private long sequenceNumber;

  ScheduledTask(long dueNanos, Runnable task, TaskStripe stripe) {
    this.dueNanos = dueNanos;
    this.task = task;
    this.stripe = stripe;
  }

  /** Cancels the task, unless it is due and has already been dequeued. */
  public void cancel() {
    stripe.remove(this);
  }

  @Override
  public int compareTo(ScheduledTask other) {
    int order = Long.compare(dueNanos, other.dueNanos);
    return order != 0 ? order : Long.compare(sequenceNumber, other.sequenceNumber);
  }

  /** The tasks scheduled by one stripe of threads, ordered by due time. */
  static final class TaskStripe {
    private final TreeSet<ScheduledTask> tasks = new TreeSet<>();
    private long nextSequenceNumber;

    synchronized void add(ScheduledTask scheduledTask) {
      scheduledTask.sequenceNumber = nextSequenceNumber++;
      tasks.add(scheduledTask);
    }

    private synchronized void remove(ScheduledTask scheduledTask) {
      tasks.remove(scheduledTask);
    }

    /** Moves the due tasks to {@code dueTasks}, and returns the due time of the next task. */
    synchronized long drainDueTasks(long nowNanos, List<ScheduledTask> dueTasks) {
      while (!tasks.isEmpty() && tasks.first().dueNanos <= nowNanos) {
        dueTasks.add(tasks.pollFirst());
      }
      return tasks.isEmpty() ? Long.MAX_VALUE : tasks.first().dueNanos;
    }
  }
}
