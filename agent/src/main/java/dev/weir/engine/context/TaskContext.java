package dev.weir.engine.context;

import dev.weir.event.InternalErrors;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;

/**
 * Carries the {@link WriteScope} of a request or a method attempt to the tasks and threads that it
 * starts, so that their writes count as its own. Time limits and {@code read-only} do not follow,
 * since a new thread may go on to unrelated work.
 */
public final class TaskContext {
  /** Null outside a request or attempt, and inside a client or pool, whose tasks are its own. */
  private static final InheritableThreadLocal<@Nullable TaskContext> CURRENT =
      new InheritableThreadLocal<@Nullable TaskContext>() {
        @Override
        protected @Nullable TaskContext childValue(@Nullable TaskContext parent) {
          // The application's call of a Thread constructor would get an exception thrown here.
          try {
            return parent == null ? null : parent.fork(Kind.THREAD);
          } catch (RuntimeException | Error e) {
            InternalErrors.report("passing a context to a new thread", e);
            return null;
          }
        }
      };

  /** Until this is set, no thread has a context, and the lookup is skipped. */
  private static volatile boolean isInUse;

  private enum Kind {
    /** The thread of the request or attempt itself. */
    OWNER,
    /** A task of an executor. */
    TASK,
    /** A new thread. An executor's worker leaves it after its first task. */
    THREAD
  }

  private final WriteScope scope;
  private final Kind kind;

  // Only the thread that runs the task uses these.
  private @Nullable TaskContext outer;
  private @Nullable WriteScope outerScope;
  private boolean isFinished;

  /** The threads that have inherited from this context and have not been started. */
  private int unstartedThreadCount;

  private int forkCount;

  private TaskContext(WriteScope scope, Kind kind) {
    this.scope = scope;
    this.kind = kind;
  }

  /**
   * Returns the context for a request or a method's attempt, or null if its writes do not matter.
   */
  public static @Nullable TaskContext forOwner(WriteScope scope) {
    if ((!scope.tracksAttempts && scope.request == null) || scope.isReadOnly) {
      return null;
    }
    if (!isInUse) {
      isInUse = true;
    }
    return new TaskContext(scope, Kind.OWNER);
  }

  /** Makes {@code next} this thread's context, and returns the previous one. */
  public static @Nullable TaskContext swap(@Nullable TaskContext next) {
    TaskContext previous = getCurrent();
    if (previous != next) {
      CURRENT.set(next);
    }
    return previous;
  }

  private static @Nullable TaskContext getCurrent() {
    return isInUse ? CURRENT.get() : null;
  }

  /** Whether {@link #capture} may return a context. */
  public static boolean isPresent() {
    return getCurrent() != null;
  }

  /** Returns the scope that this thread has inherited from the one that created it. */
  static @Nullable WriteScope getInheritedScope() {
    TaskContext current = getCurrent();
    return current == null ? null : current.scope;
  }

  /** Returns the context for a task that this thread submits, or null if it needs none. */
  public static @Nullable TaskContext capture() {
    TaskContext current = getCurrent();
    return current == null ? null : current.fork(Kind.TASK);
  }

  private @Nullable TaskContext fork(Kind childKind) {
    if (scope.isObsolete()) {
      return null;
    }
    forkCount++;
    if (childKind == Kind.TASK) {
      scope.addToTaskCount(1);
    } else {
      unstartedThreadCount++;
    }
    return new TaskContext(WriteScope.forTask(scope), childKind);
  }

  /** Whether this thread is inside a method that has a retry or a fallback, or in its task. */
  public static boolean isInAttempt() {
    TaskContext current = getCurrent();
    return current != null && current.scope.tracksAttempts;
  }

  /** Returns a count that changes whenever this thread passes its context to a task or thread. */
  public static int getForkCount() {
    TaskContext current = getCurrent();
    return current == null ? 0 : current.forkCount;
  }

  public static void recordThreadStart(Thread thread) {
    TaskContext current = getCurrent();
    if (current == null || !current.scope.tracksAttempts || LibraryWork.isLibraryThread(thread)) {
      return;
    }
    if (current.unstartedThreadCount > 0) {
      current.unstartedThreadCount -= current.scope.addThread(thread) ? 1 : 0;
    } else if (!LibraryWork.isStartingPoolWorker() && current.scope.addThread(thread)) {
      // The thread was created earlier, or inherits no thread-locals.
      current.scope.recordUntrackedHandoff();
    }
  }

  /**
   * Records that this thread has passed work to a thread that will not have its context.
   *
   * @param work a task, whose end cannot be seen, so that it stays unfinished; a message; or null
   */
  public static void recordUntrackedHandoff(@Nullable Object work) {
    TaskContext current = getCurrent();
    if (current == null || (work != null && LibraryWork.isBackgroundTask(work))) {
      return;
    }
    current.scope.recordUntrackedHandoff();
    if ((work instanceof Runnable || work instanceof Callable)
        && !LibraryWork.isInfrastructureTask(work)) {
      current.scope.addToTaskCount(1);
    }
  }

  /** Call it on the thread that is about to run the task. */
  public void enter() {
    ThreadContext threadContext = ThreadContext.current();
    outerScope = threadContext.writeScope;
    outer = swap(this);
    threadContext.writeScope = scope;
  }

  /** Undoes {@link #enter}, once the task has run. */
  public void exit() {
    ThreadContext.current().writeScope = outerScope;
    swap(outer);
    finish();
  }

  /** For a task that will not run under this context. */
  public void finish() {
    if (isFinished) {
      return;
    }
    isFinished = true;
    if (kind == Kind.TASK) {
      scope.addToTaskCount(-1);
    } else {
      scope.removeThread(Thread.currentThread());
    }
  }

  /** Clears an executor's worker after a task, of the context that the thread inherited too. */
  public static void exitAll() {
    for (TaskContext context; (context = getCurrent()) != null && context.kind != Kind.OWNER; ) {
      context.exit();
    }
  }
}
