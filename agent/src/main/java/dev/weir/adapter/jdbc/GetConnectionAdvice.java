package dev.weir.adapter.jdbc;

import dev.weir.adapter.spi.DetachedCallRegistry;
import dev.weir.engine.Engine;
import dev.weir.engine.admission.CallPermits;
import dev.weir.engine.admission.Rejection;
import dev.weir.engine.context.TaskContext;
import dev.weir.engine.context.ThreadContext;
import dev.weir.engine.execution.Execution;
import dev.weir.engine.execution.ExecutionResult;
import dev.weir.engine.jdbc.JdbcCallAttributes;
import dev.weir.engine.jdbc.JdbcOperation;
import dev.weir.engine.jdbc.JdbcTarget;
import dev.weir.engine.plan.ActiveRuleSet;
import dev.weir.engine.plan.CallAttributes;
import dev.weir.engine.plan.GuardChain;
import dev.weir.rule.match.JdbcPattern;
import dev.weir.weave.MethodAdvice;
import dev.weir.weave.ProceedingJoinPoint;
import java.sql.Driver;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/**
 * Guards connection acquisition: at the outermost data source whose database is known, or at the
 * driver if no data source or pool is calling it.
 */
final class GetConnectionAdvice extends MethodAdvice {
  private final Engine engine;
  private final DatabaseResolver databaseResolver;
  private final DetachedCallRegistry borrowedConnections;
  private final boolean isDriver;

  /** The state of the application's call, from entry to exit of the outermost advice. */
  private static final class GetConnectionScope {
    final JdbcThreadState threadState;
    int suppressedKinds;

    /** Null if no rule applies. */
    @Nullable CallPermits permits;

    /**
     * The value of {@link JdbcThreadState#dataSourceCallCount} at entry, if the data source's
     * database is unknown. Otherwise -1.
     */
    int dataSourceCallsAtEntry = -1;

    /** The tasks that a pool submits are not the application's. */
    final @Nullable TaskContext outerTaskContext;

    GetConnectionScope(JdbcThreadState threadState) {
      this.threadState = threadState;
      outerTaskContext = TaskContext.swap(null);
      suppressedKinds = threadState.suppress(JdbcThreadState.STATEMENTS | JdbcThreadState.DRIVERS);
    }

    void restoreThreadState() {
      threadState.unsuppress(suppressedKinds);
      TaskContext.swap(outerTaskContext);
    }
  }

  GetConnectionAdvice(
      Engine engine,
      DatabaseResolver databaseResolver,
      DetachedCallRegistry borrowedConnections,
      boolean isDriver) {
    this.engine = engine;
    this.databaseResolver = databaseResolver;
    this.borrowedConnections = borrowedConnections;
    this.isDriver = isDriver;
  }

  @Override
  protected @Nullable Object onEnter(
      @Nullable Object self, @Nullable Object[] arguments, @Nullable ProceedingJoinPoint joinPoint)
      throws ReflectiveOperationException {
    if (self == null) {
      return null;
    }
    JdbcThreadState threadState = JdbcThreadState.current();
    if (threadState.isSuppressed(
        isDriver ? JdbcThreadState.DRIVERS : JdbcThreadState.DATA_SOURCES)) {
      return isDriver
              && joinPoint != null
              && threadState.connectTimeoutNanos > 0
              && findDatabaseName(self, arguments) != null
          ? connectWithTimeout(
              joinPoint.linkInvoker(false), self, arguments, threadState.connectTimeoutNanos)
          : null;
    }
    GetConnectionScope scope = new GetConnectionScope(threadState);
    try {
      Object token = guardCall(scope, self, arguments, joinPoint);
      if (token != scope) {
        scope.restoreThreadState();
      }
      return token;
    } catch (Throwable e) {
      scope.restoreThreadState();
      throw e;
    }
  }

  /**
   * For a pool that opens a connection on the borrower's thread, which an interrupt would not
   * unblock.
   */
  private static Object connectWithTimeout(
      ProceedingJoinPoint.OriginalMethodInvoker invoker,
      Object driver,
      @Nullable Object[] arguments,
      long timeoutNanos) {
    try {
      return shortCircuit(ConnectTimeoutTask.connect(invoker, driver, arguments, timeoutNanos));
    } catch (Throwable e) {
      return e;
    }
  }

  /**
   * Returns {@code scope} to let the method run, or else an exception or a short-circuit result.
   */
  private Object guardCall(
      GetConnectionScope scope,
      Object self,
      @Nullable Object[] arguments,
      @Nullable ProceedingJoinPoint joinPoint)
      throws ReflectiveOperationException {
    JdbcThreadState threadState = scope.threadState;
    ThreadContext threadContext = threadState.threadContext;
    ActiveRuleSet rules = engine.getRules();
    boolean hasTimeLimit = threadContext.hasTimeLimit();
    if (!rules.guardsConnects() && !hasTimeLimit) {
      return scope;
    }
    String databaseName =
        isDriver ? findDatabaseName(self, arguments) : databaseResolver.findDatabaseName(self);
    threadState.dataSourceCallCount += isDriver ? 0 : 1;
    if (databaseName == null) {
      scope.dataSourceCallsAtEntry = isDriver ? -1 : threadState.dataSourceCallCount;
      return scope;
    }
    scope.suppressedKinds |= threadState.suppress(JdbcThreadState.ALL);
    GuardChain guardChain = JdbcTarget.matchConnect(rules, databaseName);
    CallAttributes callAttributes = new JdbcCallAttributes(threadContext, databaseName);
    if (joinPoint == null || (!guardChain.needsExecution() && !hasTimeLimit)) {
      scope.permits = CallPermits.open(threadContext, guardChain, callAttributes);
      Rejection rejection = scope.permits == null ? null : scope.permits.admit(callAttributes);
      return rejection == null ? scope : JdbcOperation.toSqlException(rejection);
    }
    Execution execution = Execution.of(engine, guardChain, callAttributes);
    if (execution == null) {
      return scope;
    }
    ExecutionResult result =
        execution.run(
            new GetConnectionOperation(
                joinPoint.linkInvoker(false),
                self,
                arguments,
                isDriver,
                guardChain.needsEndNotification() ? borrowedConnections : null));
    return shortCircuit(result.value, result.thrown);
  }

  /** {@code DriverManager} offers a URL to every driver in turn. */
  private static @Nullable String findDatabaseName(Object driver, @Nullable Object[] arguments) {
    String url = (String) arguments[0];
    try {
      return url != null && ((Driver) driver).acceptsURL(url)
          ? JdbcPattern.toDatabaseLabel(url)
          : null;
    } catch (SQLException e) {
      return null;
    }
  }

  @Override
  protected @Nullable Object onExit(
      Object token, @Nullable Object self, @Nullable Object result, @Nullable Throwable thrown) {
    GetConnectionScope scope = (GetConnectionScope) token;
    CallPermits permits = scope.permits;
    if (permits == null) {
      if (self != null
          && result != null
          && scope.dataSourceCallsAtEntry == scope.threadState.dataSourceCallCount) {
        databaseResolver.recordDatabaseName(self, result);
      }
    } else if (result == null || !permits.needsEndNotification()) {
      permits.end(null, thrown);
    } else {
      GetConnectionOperation.holdPermitsUntilClose(borrowedConnections, permits.detach(), result);
    }
    scope.restoreThreadState();
    return result;
  }

  @Override
  protected void recover(Object token, @Nullable Object self) {
    GetConnectionScope scope = (GetConnectionScope) token;
    scope.restoreThreadState();
    if (scope.permits != null) {
      scope.permits.scheduleCleanup();
    }
  }
}
