package dev.weir.adapter.apache;

import static java.util.Objects.requireNonNull;

import dev.weir.adapter.spi.ProxyHandler;
import dev.weir.event.InternalErrors;
import java.io.IOException;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Confines an internal error in an object that the client's I/O reactor calls to that one call.
 * Thrown at the reactor, an {@code Error} would stop it, and an exception would close an HTTP/2
 * connection with all of its streams. What the application or the client throws passes through
 * unchanged, provided that the object calls them through {@link ExternalCalls}.
 */
public final class InternalErrorBarrier implements ProxyHandler {
  private final Object delegate;
  private final Consumer<Exception> onInternalError;

  private InternalErrorBarrier(Object delegate, Consumer<Exception> onInternalError) {
    this.delegate = delegate;
    this.onInternalError = onInternalError;
  }

  /** Returns an implementation of the interface {@code type} that calls {@code delegate}. */
  public static <T> T wrap(Class<T> type, T delegate, Consumer<Exception> onInternalError) {
    return type.cast(
        ProxyHandler.createProxy(type, new InternalErrorBarrier(delegate, onInternalError)));
  }

  /** Reports {@code error}, and returns the exception for the application's callback. */
  static IOException reportInternalError(Throwable error) {
    InternalErrors.report("an asynchronous call of Apache HttpClient", error);
    return new IOException("the call failed because of an internal error in Weir");
  }

  @Override
  public @Nullable Object handleInvocation(Method method, @Nullable Object[] arguments)
      throws Throwable {
    Throwable thrown;
    try {
      return method.invoke(delegate, arguments);
    } catch (InvocationTargetException e) {
      thrown = requireNonNull(e.getCause());
    } catch (RuntimeException | Error e) {
      thrown = e;
    }
    boolean isUnchecked = thrown instanceof RuntimeException || thrown instanceof Error;
    if (!isUnchecked || ExternalCalls.isExternalException(thrown)) {
      throw thrown;
    }
    onInternalError.accept(reportInternalError(thrown));
    Class<?> returnType = method.getReturnType();
    if (returnType == boolean.class) {
      return false;
    }
    return returnType == int.class ? 0 : null;
  }
}
