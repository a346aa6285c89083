package dev.weir.adapter.orm;

import dev.weir.adapter.spi.ReflectionUtils;
import dev.weir.engine.context.ThreadContext;
import dev.weir.weave.MethodAdvice;
import dev.weir.weave.ProceedingJoinPoint;
import java.lang.reflect.Method;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Records an attempt's use of an ORM session, which writes only when it is flushed. */
final class OrmSessionAdvice extends MethodAdvice {
  /** Hibernate's own method comes first: its versions before 5.2 lack the one of JPA. */
  private static final ClassValue<Optional<Method>> IS_IN_TRANSACTION =
      new MethodLookup("isTransactionInProgress", "isJoinedToTransaction");

  private static final ClassValue<Optional<Method>> IS_OPEN = new MethodLookup("isOpen");

  private final boolean changesEntities;

  private OrmSessionAdvice(boolean changesEntities) {
    this.changesEntities = changesEntities;
  }

  static MethodAdvice create(boolean changesEntities) {
    return new OrmSessionAdvice(changesEntities);
  }

  /** A proxy, such as Spring's shared entity manager, passes each call to a real session. */
  @Override
  protected boolean appliesToClass(String className) {
    return !className.contains("$Proxy");
  }

  @Override
  protected @Nullable Object onEnter(
      @Nullable Object session,
      @Nullable Object[] arguments,
      @Nullable ProceedingJoinPoint joinPoint) {
    ThreadContext threadContext = ThreadContext.current();
    if (session != null && threadContext.tracksAttempts()) {
      if (isInTransaction(session)) {
        threadContext.recordWriteBuffer(session, OrmSessionAdvice::isInTransaction);
      } else if (changesEntities) {
        // No rollback discards the change, and any later transaction flushes it.
        threadContext.recordWriteBuffer(session, OrmSessionAdvice::isOpen);
      }
    }
    return null;
  }

  private static boolean isInTransaction(Object session) {
    return isOpen(session) && callPredicate(IS_IN_TRANSACTION, session);
  }

  private static boolean isOpen(Object session) {
    return callPredicate(IS_OPEN, session);
  }

  /** Returns true, the safe default, if {@code session} lacks the method or the call fails. */
  private static boolean callPredicate(ClassValue<Optional<Method>> methods, Object session) {
    Method method = methods.get(session.getClass()).orElse(null);
    try {
      return method == null || !Boolean.FALSE.equals(method.invoke(session));
    } catch (ReflectiveOperationException e) {
      return true;
    }
  }

  /** For each class, the first public method with one of the names and no parameters. */
  private static final class MethodLookup extends ClassValue<Optional<Method>> {
    private final String[] names;

    MethodLookup(String... names) {
      this.names = names;
    }

    @Override
    protected Optional<Method> computeValue(Class<?> type) {
      for (String name : names) {
        Method method = ReflectionUtils.findMethod(type, name);
        if (method != null) {
          return Optional.of(method);
        }
      }
      return Optional.empty();
    }
  }
}
