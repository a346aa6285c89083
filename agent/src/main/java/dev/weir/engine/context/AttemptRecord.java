package dev.weir.engine.context;

import dev.weir.engine.metrics.SkipReason;
import dev.weir.event.InternalErrors;
import java.util.Map;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The transactions and write buffers that the attempts of one method call have used. With the
 * call's {@link WriteScope} it decides whether those attempts were clean.
 */
public final class AttemptRecord {
  private final long internalErrorCountAtStart = InternalErrors.getCount();

  /**
   * Maps each transaction to its {@link TransactionState#getChangeCount} before this call used it.
   */
  private @Nullable PruningMap<TransactionState, Integer> transactions;

  /** Maps each buffer to a test of whether it may still flush writes. */
  private @Nullable PruningMap<Object, Predicate<Object>> writeBuffers;

  /** The threads that the attempts have started. */
  private @Nullable PruningMap<Thread, Boolean> threads;

  /** The strictest reason among the transactions that have been pruned. */
  private @Nullable SkipReason endedTransactionsReason;

  /** The unfinished tasks that the attempts have submitted. */
  private int taskCount;

  /** The attempts' own share of {@link WriteScope#getBackgroundWriteCount}. */
  private long backgroundWriteCount;

  private volatile boolean hasUntrackedHandoff;
  private boolean hasEnded;

  /** Drops the application's objects, since a thread that the method has started keeps this. */
  synchronized void end() {
    hasEnded = true;
    writeBuffers = null;
    threads = null;
  }

  synchronized void addToTaskCount(int delta) {
    taskCount += delta;
  }

  synchronized void countBackgroundWrite() {
    backgroundWriteCount++;
  }

  public synchronized long getBackgroundWriteCount() {
    return backgroundWriteCount;
  }

  void recordUntrackedHandoff() {
    hasUntrackedHandoff = true;
  }

  /** Whether an attempt has passed work to a thread whose writes this record does not see. */
  public boolean hasUntrackedHandoff() {
    return hasUntrackedHandoff;
  }

  /** Returns whether {@code thread} was added. */
  synchronized boolean addThread(Thread thread) {
    if (hasEnded) {
      return false;
    }
    if (threads == null) {
      threads =
          new PruningMap<>((started, unused) -> started.getState() == Thread.State.TERMINATED);
    }
    return threads.putIfAbsent(thread, true);
  }

  synchronized void removeThread(Thread thread) {
    if (threads != null) {
      threads.remove(thread);
    }
  }

  /** Whether a task or a thread that may yet write is unfinished. */
  public synchronized boolean hasRunningTask() {
    return taskCount > 0 || (threads != null && !threads.prune().isEmpty());
  }

  /** {@code scope} is the scope that this record belongs to. */
  synchronized void addTransaction(TransactionState transaction, WriteScope scope) {
    if (transactions == null) {
      transactions =
          new PruningMap<>((used, changeCount) -> recordIfEnded(used, changeCount, scope));
    }
    transactions.putIfAbsent(transaction, transaction.getChangeCount());
  }

  /** Returns whether {@code transaction} has ended, and if so keeps its skip reason. */
  private boolean recordIfEnded(TransactionState transaction, int changeCount, WriteScope scope) {
    if (transaction.isOpen()) {
      return false;
    }
    endedTransactionsReason =
        SkipReason.selectStrictest(
            endedTransactionsReason, transaction.findSkipReason(scope, changeCount));
    return true;
  }

  synchronized void addWriteBuffer(Object buffer, Predicate<Object> mayFlush) {
    if (hasEnded) {
      return;
    }
    if (writeBuffers == null) {
      writeBuffers = new PruningMap<>((used, canFlush) -> !canFlush.test(used));
    }
    writeBuffers.putIfAbsent(buffer, mayFlush);
  }

  synchronized boolean hasWriteBuffer() {
    return writeBuffers != null && !writeBuffers.isEmpty();
  }

  /**
   * Returns why the attempts so far were not clean, or null if they were.
   *
   * @param scope the scope that this record belongs to
   * @param thrown what the last attempt threw
   */
  public synchronized @Nullable SkipReason findSkipReason(
      WriteScope scope, @Nullable Throwable thrown) {
    if (transactions != null) {
      Map<TransactionState, Integer> openTransactions = transactions.prune();
      for (Map.Entry<TransactionState, Integer> entry : openTransactions.entrySet()) {
        // A statement can also fail in code that is not instrumented, such as ResultSet.next.
        if (entry.getKey().getChangeCount() != entry.getValue()
            || (thrown != null && entry.getKey().isDatabaseFailure(thrown))) {
          return SkipReason.OPEN_TRANSACTION;
        }
      }
    }
    if (writeBuffers != null && !writeBuffers.prune().isEmpty()) {
      return SkipReason.UNFLUSHED_WRITES;
    }
    if (endedTransactionsReason != null) {
      return endedTransactionsReason;
    }
    if (scope.hasIrreversibleWrite()) {
      return SkipReason.IRREVERSIBLE_WRITE;
    }
    return InternalErrors.getCount() == internalErrorCountAtStart
        ? null
        : SkipReason.INTERNAL_ERROR;
  }
}
