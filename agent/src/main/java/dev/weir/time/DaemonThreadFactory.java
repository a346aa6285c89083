package dev.weir.time;

import dev.weir.event.InternalErrors;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.locks.LockSupport;

/** Creates threads that neither keep the JVM alive nor retain an application's class loader. */
public final class DaemonThreadFactory implements ThreadFactory, Thread.UncaughtExceptionHandler {
  private final String threadName;

  public DaemonThreadFactory(String role) {
    threadName = "weir-" + role;
  }

  @Override
  public Thread newThread(Runnable task) {
    Thread thread = new Thread(task, threadName);
    thread.setDaemon(true);
    thread.setUncaughtExceptionHandler(this);
    thread.setContextClassLoader(DaemonThreadFactory.class.getClassLoader());
    return thread;
  }

  /**
   * Parks the current daemon thread and clears its interrupt flag. Otherwise one interrupt from the
   * application would end every later park immediately.
   */
  public static void parkNanos(long nanos) {
    LockSupport.parkNanos(nanos);
    Thread.interrupted();
  }

  /** Replaces the application's default handler, which might shut the application down. */
  @Override
  public void uncaughtException(Thread thread, Throwable error) {
    InternalErrors.report(threadName, error);
  }
}
