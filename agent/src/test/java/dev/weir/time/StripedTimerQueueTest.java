package dev.weir.time;

import static java.util.concurrent.TimeUnit.HOURS;
import static java.util.concurrent.TimeUnit.MICROSECONDS;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class StripedTimerQueueTest {
  private static final long HOUR_NANOS = HOURS.toNanos(1);

  private final ScheduledThreadPoolExecutor scheduler = new ScheduledThreadPoolExecutor(1);
  private final StripedTimerQueue timerQueue = new StripedTimerQueue(scheduler);

  @AfterEach
  void stopScheduler() {
    scheduler.shutdownNow();
  }

  @Test
  void cancelledTasksShareOneScheduledPoll() {
    for (int i = 0; i < 10_000; i++) {
      timerQueue.schedule(HOUR_NANOS, () -> {}).cancel();
    }

    assertThat(scheduler.getQueue()).hasSize(1);
  }

  @Test
  void earlierTaskIsNotDelayedByLaterTasks() throws Exception {
    List<String> executed = new CopyOnWriteArrayList<>();
    var done = new CountDownLatch(1);
    timerQueue.schedule(Long.MAX_VALUE, () -> executed.add("never"));
    timerQueue.schedule(HOUR_NANOS, () -> executed.add("later"));

    timerQueue.schedule(MILLISECONDS.toNanos(1), done::countDown);

    assertThat(done.await(30, SECONDS)).isTrue();
    assertThat(executed).isEmpty();
  }

  @Test
  void dueTasksRunInOrderExceptCancelledOnes() throws Exception {
    var schedulerBlocker = new Semaphore(0);
    scheduler.execute(schedulerBlocker::acquireUninterruptibly);
    List<Integer> executed = new CopyOnWriteArrayList<>();
    var done = new CountDownLatch(1);
    timerQueue.schedule(0, () -> executed.add(1));
    timerQueue.schedule(0, () -> executed.add(2)).cancel();
    timerQueue.schedule(0, () -> executed.add(3));
    timerQueue.schedule(0, done::countDown);

    schedulerBlocker.release();

    assertThat(done.await(30, SECONDS)).isTrue();
    assertThat(executed).containsExactly(1, 3);
  }

  /** Each producer waits for its task, so a later task cannot mask a lost poll. */
  @Test
  void taskScheduledDuringPollIsNeitherLostNorRunEarly() {
    var earlyCount = new AtomicInteger();
    List<CompletableFuture<Void>> producers =
        IntStream.range(0, 4)
            .mapToObj(seed ->
                CompletableFuture.runAsync(
                    () -> scheduleSequentially(new Random(seed), earlyCount),
                    task -> new Thread(task).start()))
            .toList();

    assertThat(producers).allSatisfy(producer -> assertThat(producer).succeedsWithin(60, SECONDS));
    assertThat(earlyCount).hasValue(0);
  }

  private void scheduleSequentially(Random random, AtomicInteger earlyCount) {
    var executed = new Semaphore(0);
    for (int i = 0; i < 500; i++) {
      long delayNanos = MICROSECONDS.toNanos(random.nextInt(100));
      long startNanos = System.nanoTime();
      timerQueue.schedule(
          delayNanos,
          () -> {
            earlyCount.addAndGet(System.nanoTime() - startNanos < delayNanos ? 1 : 0);
            executed.release();
          });
      executed.acquireUninterruptibly();
    }
  }
}
