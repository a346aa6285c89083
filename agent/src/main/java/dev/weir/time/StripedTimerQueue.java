package dev.weir.time;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * Nearly every task is cancelled, so scheduling and cancelling touch only a stripe that few threads
 * share. The executor holds a single poll of all stripes, timed for the earliest task. However many
 * calls complete in time, it wakes about once per timeout duration.
 *
 * <p>Invariant: a poll starts no later than the due time of each queued task. {@link #schedule}
 * adds its task and then reads {@link #nextPollNanos}; a poll resets that field and then reads the
 * stripes. At least one of the two therefore handles the task.
 */
final class StripedTimerQueue implements Runnable {
  private static final int STRIPE_COUNT = 64;
  private static final long NEVER = Long.MAX_VALUE;

  private final ScheduledExecutorService scheduler;
  private final long originNanos = System.nanoTime();
  private final ScheduledTask.TaskStripe[] stripes = new ScheduledTask.TaskStripe[STRIPE_COUNT];

  /** Not a monitor: the scheduler may park its holder, which would pin a virtual thread. */
  private final Lock schedulingLock = new ReentrantLock();

  private volatile long nextPollNanos = NEVER;
  private @Nullable Future<?> nextPoll;

  StripedTimerQueue(ScheduledExecutorService scheduler) {
    this.scheduler = scheduler;
    for (int i = 0; i < STRIPE_COUNT; i++) {
      stripes[i] = new ScheduledTask.TaskStripe();
    }
  }

  ScheduledTask schedule(long delayNanos, Runnable task) {
    long now = getElapsedNanos();
    ScheduledTask.TaskStripe stripe =
        stripes[(int) (Thread.currentThread().getId() & (STRIPE_COUNT - 1))];
    ScheduledTask scheduledTask =
        new ScheduledTask(now + Math.min(delayNanos, NEVER - now), task, stripe);
    stripe.add(scheduledTask);
    if (scheduledTask.dueNanos < nextPollNanos) {
      schedulePollBy(scheduledTask.dueNanos);
    }
    return scheduledTask;
  }

  private long getElapsedNanos() {
    return System.nanoTime() - originNanos;
  }

  private void schedulePollBy(long dueNanos) {
    schedulingLock.lock();
    try {
      if (dueNanos < nextPollNanos) {
        Future<?> previousPoll = nextPoll;
        nextPoll = scheduler.schedule(this, dueNanos - getElapsedNanos(), NANOSECONDS);
        nextPollNanos = dueNanos;
        if (previousPoll != null) {
          previousPoll.cancel(false);
        }
      }
    } finally {
      schedulingLock.unlock();
    }
  }

  /** Polls all stripes and runs the due tasks. */
  @Override
  public void run() {
    schedulingLock.lock();
    try {
      nextPollNanos = NEVER;
    } finally {
      schedulingLock.unlock();
    }
    List<ScheduledTask> dueTasks = new ArrayList<>();
    long now = getElapsedNanos();
    long nextDueNanos = NEVER;
    for (ScheduledTask.TaskStripe stripe : stripes) {
      nextDueNanos = Math.min(nextDueNanos, stripe.drainDueTasks(now, dueTasks));
    }
    Collections.sort(dueTasks);
    for (ScheduledTask scheduledTask : dueTasks) {
      AgentScheduler.runAndReportErrors(scheduledTask.task);
    }
    schedulePollBy(nextDueNanos);
  }
}
