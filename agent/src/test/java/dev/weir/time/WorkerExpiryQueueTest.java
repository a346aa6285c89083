package dev.weir.time;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.concurrent.ThreadPoolExecutor;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

class WorkerExpiryQueueTest {
  @Test
  @Timeout(30)
  void busyWorkerExpiresWithoutLosingTasks() throws Exception {
    var pool =
        new ThreadPoolExecutor(
            1, 1, 200, MILLISECONDS, new WorkerExpiryQueue(), new DaemonThreadFactory("test"));
    pool.allowCoreThreadTimeOut(true);
    Thread firstWorker = pool.submit(Thread::currentThread).get();

    while (firstWorker.isAlive()) {
      assertThat(pool.submit(() -> "done").get()).isEqualTo("done");
    }

    assertThat(pool.submit(Thread::currentThread).get()).isNotSameAs(firstWorker);
  }
}
