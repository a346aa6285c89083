package dev.weir.event;

import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;

/** Counts Weir's own errors, and logs each kind once. The app never sees them. */
public final class InternalErrors {
  private static final int MAX_LOGGED_KINDS = 100;
  private static final int MAX_STACK_FRAMES = 12;

  private static final AtomicLong ERROR_COUNT = new AtomicLong();
  private static final Set<String> LOGGED_KINDS = ConcurrentHashMap.newKeySet();

  private InternalErrors() {}

  public static void report(String context, Throwable error) {
    ERROR_COUNT.incrementAndGet();
    // With the stack exhausted, logging could fail inside a class initializer and leave that class
    // unusable.
    if (error instanceof StackOverflowError) {
      return;
    }
    // The message is omitted: it may come from a driver or the application, and contain SQL or a
    // secret.
    String kind = context + ": " + error.getClass().getName();
    if (LOGGED_KINDS.size() < MAX_LOGGED_KINDS && LOGGED_KINDS.add(kind)) {
      StringBuilder details = new StringBuilder("the affected calls proceed; this is logged once");
      StackTraceElement[] trace = error.getStackTrace();
      for (int i = 0; i < Math.min(trace.length, MAX_STACK_FRAMES); i++) {
        details.append("\nat ").append(trace[i]);
      }
      AgentLogger.error("internal error in " + kind, details.toString());
    }
  }

  public static long getCount() {
    return ERROR_COUNT.get();
  }
}
