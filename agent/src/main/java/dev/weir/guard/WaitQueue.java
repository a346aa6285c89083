package dev.weir.guard;

import dev.weir.rule.Priority;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * The calls that wait for one guard, in a FIFO queue for each key. A waiter holds no permit: the
 * head of a queue is only woken to retry. A waiter that gives up therefore cannot leak a permit.
 */
public final class WaitQueue {
  private final Map<Long, TreeMap<Long, Runnable>> queues = new HashMap<>();
  private volatile int size;

  public int size() {
    return size;
  }

  public int getQueueLength(long queueKey) {
    if (size == 0) {
      return 0;
    }
    synchronized (this) {
      TreeMap<Long, Runnable> waiters = queues.get(queueKey);
      return waiters == null ? 0 : waiters.size();
    }
  }

  /**
   * Returns the 1-based position in {@code queueKey}'s queue, or 0 if all queues together already
   * hold {@code maxSize} waiters. {@code wakeUpCallback} must not block.
   */
  public synchronized int enqueue(
      long queueKey, long sequenceNumber, Runnable wakeUpCallback, int maxSize) {
    if (size >= maxSize) {
      return 0;
    }
    TreeMap<Long, Runnable> waiters = queues.computeIfAbsent(queueKey, unused -> new TreeMap<>());
    waiters.put(sequenceNumber, wakeUpCallback);
    size++;
    return waiters.lastKey() == sequenceNumber
        ? waiters.size()
        : waiters.headMap(sequenceNumber, true).size();
  }

  public synchronized boolean isHead(long queueKey, long sequenceNumber) {
    TreeMap<Long, Runnable> waiters = queues.get(queueKey);
    return waiters != null && waiters.firstKey() == sequenceNumber;
  }

  public void remove(long queueKey, long sequenceNumber) {
    boolean wasHead;
    synchronized (this) {
      wasHead = isHead(queueKey, sequenceNumber);
      TreeMap<Long, Runnable> waiters = queues.get(queueKey);
      if (waiters != null && waiters.remove(sequenceNumber) != null) {
        size--;
        if (waiters.isEmpty()) {
          queues.remove(queueKey);
        }
      }
    }
    if (wasHead) {
      wakeHead(queueKey);
    }
  }

  /**
   * Calls without a key wait in queue 0, or in an adjacent queue if their priority is not normal.
   */
  public static long getUnkeyedQueueKey(Priority priority) {
    return (long) priority.rank - Priority.NORMAL.rank;
  }

  public void wakeUnkeyedQueues() {
    if (size > 0) {
      wakeHead(getUnkeyedQueueKey(Priority.SHED_LAST));
      wakeHead(getUnkeyedQueueKey(Priority.NORMAL));
      wakeHead(getUnkeyedQueueKey(Priority.SHED_FIRST));
    }
  }

  public void wakeHead(long queueKey) {
    if (size == 0) {
      return;
    }
    Runnable head;
    synchronized (this) {
      TreeMap<Long, Runnable> waiters = queues.get(queueKey);
      if (waiters == null) {
        return;
      }
      head = waiters.firstEntry().getValue();
    }
    head.run();
  }

  /** Wakes the head of every queue, after the guard's settings have changed. */
  public void wakeAllHeads() {
    List<Long> queueKeys;
    synchronized (this) {
      queueKeys = new ArrayList<>(queues.keySet());
    }
    for (long queueKey : queueKeys) {
      wakeHead(queueKey);
    }
  }
}
