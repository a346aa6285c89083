package dev.weir.safety;

import static dev.weir.jdbc.Backend.POSTGRESQL;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Named.named;

import com.example.fixture.safety.Attempts;
import com.example.fixture.safety.Ledger;
import com.example.fixture.safety.Outcome;
import com.example.fixture.safety.Payments;
import com.example.fixture.safety.Service;
import com.example.fixture.safety.Task;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A write is attributed to the method or request that submitted its task to another thread. */
class WorkerThreadIT extends SafetySuite {
  private static final Task FAILING_TRANSFER =
      () -> {
        Ledger.insert("debit");
        Attempts.failFirst();
      };

  /** Runs a task on another thread and waits for it. */
  interface Handoff extends Serializable {
    void run(Runnable task) throws Exception;
  }

  static Stream<Named<Handoff>> listHandoffs() {
    return Stream.of(
        named("platform thread", task -> Thread.ofPlatform().start(task).join()),
        named("virtual thread", task -> Thread.ofVirtual().start(task).join()),
        named("CompletableFuture", task -> CompletableFuture.runAsync(task).join()),
        named(
            "chained stage",
            task -> CompletableFuture.runAsync(() -> {}).thenRunAsync(task).join()),
        named("thread pool", task -> submit(Executors.newFixedThreadPool(1), task)),
        named("fork-join pool", task -> submit(new ForkJoinPool(1), task)),
        named("scheduled pool", task -> submit(Executors.newScheduledThreadPool(1), task)),
        named("thread per task", task -> submit(Executors.newVirtualThreadPerTaskExecutor(), task)),
        named(
            "nested",
            task ->
                Thread.ofVirtual().start(() -> CompletableFuture.runAsync(task).join()).join()));
  }

  private static void submit(ExecutorService executor, Runnable task) throws Exception {
    try (executor) {
      executor.submit(task).get();
    }
  }

  @BeforeEach
  void selectDatabase() throws Exception {
    useDatabase(POSTGRESQL);
  }

  @ParameterizedTest
  @MethodSource("listHandoffs")
  void doesNotRetryAfterWriteOfTask(Handoff handoff) throws Exception {
    loadRules(METHOD + RETRY);

    assertFirstFailurePropagates(() ->
        Service.call(() -> {
          handoff.run(() -> Ledger.insert("debit"));
          Attempts.failFirst();
        }));

    assertEntries("debit");
  }

  @ParameterizedTest
  @MethodSource("listHandoffs")
  void retriesAfterReadOfTask(Handoff handoff) throws Exception {
    loadRules(METHOD + RETRY);

    assertRetried(() ->
        Service.call(() -> {
          handoff.run(Ledger::countEntries);
          // A task finishes shortly after it has completed its future.
          ForkJoinPool.commonPool().awaitQuiescence(FOREVER.toSeconds(), TimeUnit.SECONDS);
          Attempts.failFirst();
        }));
  }

  @Test
  void retriesAfterTaskFailed() throws Exception {
    loadRules(METHOD + RETRY);

    assertRetried(
        () -> Service.call(() -> submit(Executors.newFixedThreadPool(1), Attempts::failFirst)));
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void doesNotRetryWhileTaskIsQueued(boolean hasResult) throws Exception {
    loadRules(METHOD + RETRY);

    assertFirstFailurePropagates(() -> {
      var methodEnded = new CompletableFuture<Void>();
      try (ExecutorService pool = Executors.newFixedThreadPool(1)) {
        pool.execute(methodEnded::join);
        try {
          Service.call(() -> {
            Runnable debit = () -> Ledger.insert("debit");
            pool.execute(hasResult ? new FutureTask<>(debit, null) : debit);
            Attempts.failFirst();
          });
        } finally {
          methodEnded.complete(null);
        }
      }
    });

    assertEntries("debit");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void doesNotRetryWhileStartedThreadRuns(boolean isVirtual) throws Exception {
    loadRules(METHOD + RETRY);

    assertFirstFailurePropagates(() -> {
      var methodEnded = new CompletableFuture<Void>();
      var threads = new ArrayList<Thread>();
      Thread.Builder builder = isVirtual ? Thread.ofVirtual() : Thread.ofPlatform().daemon();
      try {
        Service.call(() -> {
          threads.add(
              builder.start(() -> {
                methodEnded.join();
                Ledger.insert("debit");
              }));
          Attempts.failFirst();
        });
      } finally {
        methodEnded.complete(null);
        for (Thread thread : threads) {
          thread.join();
        }
      }
    });

    assertEntries("debit");
  }

  @Test
  void retriesWhileWorkerOfNewPoolIsIdle() throws Exception {
    loadRules(METHOD + RETRY);

    assertRetried(() -> {
      try (ExecutorService pool = Executors.newFixedThreadPool(1)) {
        Service.call(() -> {
          pool.submit(Ledger::countEntries).get();
          Attempts.failFirst();
        });
      }
    });
  }

  @Test
  void retriesWhileUnrelatedThreadWrites() throws Exception {
    loadRules(METHOD + RETRY);
    Future<Void> caller =
        startInBackground(() ->
            Service.call(() -> {
              Payments.get("/blocked");
              Attempts.failFirst();
            }));
    payments.waitUntilRequested("GET /blocked");

    run(() -> Ledger.insert("unrelated"));
    payments.releaseRequests();
    caller.get();

    assertThat(getAttemptCount()).isEqualTo(2);
  }

  @Test
  void poolThreadDoesNotKeepReadOnlySettingOfMethodThatStartedIt() throws Exception {
    loadRules(METHOD + RETRY, HELPER + READ_ONLY + RETRY);
    assertFirstFailurePropagates(() -> {
      try (ExecutorService pool = Executors.newFixedThreadPool(1)) {
        Service.callHelper(() -> pool.submit(Ledger::countEntries).get());
        pool.submit(() -> Outcome.capture(() -> Service.call(FAILING_TRANSFER))).get().getOrThrow();
      }
    });

    assertEntries("debit");
  }

  @Test
  void longLivedThreadDoesNotKeepReadOnlySettingOfMethodThatStartedIt() throws Exception {
    loadRules(METHOD + RETRY, HELPER + READ_ONLY + RETRY);
    assertFirstFailurePropagates(() -> {
      var helperEnded = new CompletableFuture<Void>();
      var consumer =
          new FutureTask<>(() -> {
            helperEnded.get();
            return Outcome.capture(() -> Service.call(FAILING_TRANSFER));
          });
      Service.callHelper(() -> Thread.ofPlatform().start(consumer));
      helperEnded.complete(null);
      consumer.get().getOrThrow();
    });

    assertEntries("debit");
  }

  @Test
  void limitAdmitsStatementAfterPaymentOfTask() throws Exception {
    loadRules(JDBC + "limit = 1/day");
    run(Ledger::countEntries);

    runInRequest(() -> {
      try (ExecutorService pool = Executors.newFixedThreadPool(1)) {
        pool.submit(() -> Payments.post("/charges")).get();
      }
      Ledger.insert("order");
    });

    assertEntries("order");
  }
}
