package dev.weir.engine.context;

import java.util.concurrent.ForkJoinWorkerThread;

/** Recognizes the tasks and threads that a library runs for itself, with no application code. */
public final class LibraryWork {
  private static final ClassValue<Boolean> IS_BACKGROUND_TASK =
      new ClassNameMatcher("jdk.internal.net.", "okhttp3.internal.", ".hikari.");

  private static final ClassValue<Boolean> IS_EVENT_LOOP_TASK =
      new ClassNameMatcher(
          "io.netty.",
          "io.grpc.",
          "io.lettuce.",
          "io.undertow.",
          "io.vertx.",
          "org.xnio.",
          "org.eclipse.jetty.",
          "reactor.netty.",
          "software.amazon.awssdk.");

  private static final ClassValue<Boolean> IS_LIBRARY_THREAD =
      new ClassNameMatcher("jdk.internal.", "sun.misc.", "okio.");

  private LibraryWork() {}

  /** Whether {@code task} is maintenance of an HTTP client or a pool, which may run much later. */
  public static boolean isBackgroundTask(Object task) {
    return IS_BACKGROUND_TASK.get(task.getClass());
  }

  /** Whether {@code task} is a step of a network library's I/O, or Weir's own. */
  static boolean isInfrastructureTask(Object task) {
    return IS_EVENT_LOOP_TASK.get(task.getClass())
        || task.getClass().getClassLoader() == LibraryWork.class.getClassLoader();
  }

  /** Whether {@code thread} runs no application code, apart from tasks that are tracked. */
  static boolean isLibraryThread(Thread thread) {
    String threadName = thread.getName();
    return thread instanceof ForkJoinWorkerThread
        || IS_LIBRARY_THREAD.get(thread.getClass())
        || threadName.startsWith("weir-")
        || threadName.startsWith("Keep-Alive-");
  }

  /** Whether this thread is starting a worker of a JDK pool. It walks the stack, so it is slow. */
  static boolean isStartingPoolWorker() {
    for (StackTraceElement frame : new Throwable().getStackTrace()) {
      if (frame.getClassName().equals("java.util.concurrent.ThreadPoolExecutor")
          && frame.getMethodName().equals("addWorker")) {
        return true;
      }
    }
    return false;
  }

  /** Matches anywhere in the name, since the library may be relocated. */
  private static final class ClassNameMatcher extends ClassValue<Boolean> {
    private final String[] packageNames;

    ClassNameMatcher(String... packageNames) {
      this.packageNames = packageNames;
    }

    @Override
    protected Boolean computeValue(Class<?> type) {
      for (String packageName : packageNames) {
        if (type.getName().contains(packageName)) {
          return true;
        }
      }
      return false;
    }
  }
}
