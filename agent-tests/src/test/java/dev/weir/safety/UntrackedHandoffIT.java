package dev.weir.safety;

import static dev.weir.jdbc.Backend.POSTGRESQL;
import static org.junit.jupiter.api.Named.named;

import com.example.fixture.safety.Attempts;
import com.example.fixture.safety.Ledger;
import com.example.fixture.safety.Service;
import java.io.Serializable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** A method is not retried after a write on a thread that its context does not reach. */
class UntrackedHandoffIT extends SafetySuite {
  /** Starts a worker outside the method. The executor that it returns passes tasks to it. */
  interface WorkerFactory extends Serializable {
    Executor startWorker();
  }

  /** An executor with its own thread and a queue that is not instrumented. It runs one task. */
  static final class CustomExecutor implements Executor {
    private final ConcurrentLinkedQueue<Runnable> tasks = new ConcurrentLinkedQueue<>();
    private final Thread worker = Thread.ofPlatform().daemon().start(this::runFirstTask);

    private void runFirstTask() {
      while (tasks.isEmpty()) {
        LockSupport.park();
      }
      tasks.remove().run();
    }

    @Override
    public void execute(Runnable task) {
      tasks.add(task);
      LockSupport.unpark(worker);
    }
  }

  record DecoratingExecutor(Executor delegate) implements Executor {
    @Override
    public void execute(Runnable task) {
      delegate.execute(() -> task.run());
    }
  }

  /** A queue element that is not itself a task. */
  record Message(Runnable action) {}

  private static Executor startQueueConsumer() {
    var messages = new LinkedBlockingQueue<Message>();
    Thread.ofPlatform()
        .daemon()
        .start(() -> {
          try {
            while (true) {
              messages.take().action().run();
            }
          } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
          }
        });
    return task -> messages.add(new Message(task));
  }

  private static Executor startScheduler() {
    var scheduler = Executors.newScheduledThreadPool(1, Thread.ofPlatform().daemon().factory());
    scheduler.execute(() -> {});
    return task -> {
      var _ = scheduler.schedule(task, 20, TimeUnit.MILLISECONDS);
    };
  }

  private static Executor createNonInheritingExecutor() {
    return task -> Thread.ofPlatform().inheritInheritableThreadLocals(false).start(task);
  }

  static Stream<Named<WorkerFactory>> listTaskWorkers() {
    return Stream.of(
        named("custom executor", CustomExecutor::new),
        named("thread without thread-locals", UntrackedHandoffIT::createNonInheritingExecutor));
  }

  static Stream<Named<WorkerFactory>> listMessageWorkers() {
    return Stream.of(
        named("queue consumer", UntrackedHandoffIT::startQueueConsumer),
        named("delayed task", UntrackedHandoffIT::startScheduler));
  }

  @BeforeEach
  void selectDatabase() throws Exception {
    useDatabase(POSTGRESQL);
    loadRules(METHOD + RETRY);
  }

  @ParameterizedTest
  @MethodSource({"listTaskWorkers", "listMessageWorkers"})
  void doesNotRetryAfterWriteOfWorker(WorkerFactory factory) throws Exception {
    assertFirstFailurePropagates(() -> {
      Executor worker = factory.startWorker();
      Service.call(() -> {
        CompletableFuture.runAsync(() -> Ledger.insert("debit"), worker).get();
        Attempts.failFirst();
      });
    });
    assertEntries("debit");
  }

  @ParameterizedTest
  @MethodSource("listTaskWorkers")
  void doesNotRetryBeforeWorkerHasWritten(WorkerFactory factory) throws Exception {
    assertFirstFailurePropagates(() -> {
      Executor worker = factory.startWorker();
      var methodEnded = new CompletableFuture<Void>();
      var written = new CompletableFuture<Void>();
      try {
        Service.call(() -> {
          worker.execute(() -> {
            methodEnded.join();
            Ledger.insert("debit");
            written.complete(null);
          });
          Attempts.failFirst();
        });
      } finally {
        methodEnded.complete(null);
        written.get();
      }
    });
    assertEntries("debit");
  }

  @ParameterizedTest
  @MethodSource("listMessageWorkers")
  void retriesAfterReadOfWorker(WorkerFactory factory) throws Exception {
    assertRetried(() -> {
      Executor worker = factory.startWorker();
      Service.call(() -> {
        CompletableFuture.runAsync(Ledger::countEntries, worker).get();
        Attempts.failFirst();
      });
    });
  }

  @Test
  void retriesAfterReadThroughExecutorThatDecoratesTasks() throws Exception {
    assertRetried(() -> {
      try (ExecutorService pool = Executors.newFixedThreadPool(1)) {
        Executor decorator = new DecoratingExecutor(pool);
        Service.call(() -> {
          CompletableFuture.runAsync(Ledger::countEntries, decorator).get();
          Attempts.failFirst();
        });
      }
    });
  }

  @Test
  void retriesWhileWorkerWithoutThreadLocalsIsIdle() throws Exception {
    assertRetried(() -> {
      var factory = Thread.ofPlatform().inheritInheritableThreadLocals(false).factory();
      try (ExecutorService pool = Executors.newFixedThreadPool(1, factory)) {
        Service.call(() -> {
          pool.submit(Ledger::countEntries).get();
          Attempts.failFirst();
        });
      }
    });
  }

  @Test
  void retriesRolledBackAttemptThatQueuedMessage() throws Exception {
    assertRetried(() ->
        Service.call(() ->
            Ledger.runInTransaction(() -> {
              new LinkedBlockingQueue<String>().add("log entry");
              Ledger.insert("debit");
              Attempts.failFirst();
            })));
    assertEntries("debit");
  }
}
