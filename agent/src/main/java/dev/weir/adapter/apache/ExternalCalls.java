package dev.weir.adapter.apache;

import static java.util.Objects.requireNonNull;

import dev.weir.adapter.spi.WeakIdentityMap;
import java.io.Closeable;
import java.io.IOException;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;

/**
 * Calls code of the application or the client, and records that its unchecked exceptions are not
 * internal errors: see {@link InternalErrorBarrier}. Each exception propagates unchanged, checked
 * or not. An action must contain nothing but the call.
 */
public final class ExternalCalls {
  /** One call of a method of the application or the client. */
  public interface Action {
    void run() throws Exception;
  }

  private static final WeakIdentityMap<Boolean> UNCHECKED_EXCEPTIONS = new WeakIdentityMap<>();

  private ExternalCalls() {}

  public static void runExternal(Action action) {
    try {
      action.run();
    } catch (Throwable e) {
      throw ExternalCalls.<RuntimeException>recordAndThrow(e);
    }
  }

  public static <T> T callExternal(Callable<T> action) {
    try {
      return action.call();
    } catch (Throwable e) {
      throw ExternalCalls.<RuntimeException>recordAndThrow(e);
    }
  }

  /** Releases a producer or a consumer of version 4. */
  public static void closeQuietly(Closeable resource) {
    try {
      resource.close();
    } catch (IOException e) {
      // The exchange has ended. The client ignores this exception too.
    } catch (RuntimeException | Error e) {
      throw ExternalCalls.<RuntimeException>recordAndThrow(e);
    }
  }

  static @Nullable Object invokeExternal(
      Method method, Object target, @Nullable Object... arguments) {
    try {
      return method.invoke(target, arguments);
    } catch (InvocationTargetException e) {
      throw ExternalCalls.<RuntimeException>recordAndThrow(requireNonNull(e.getCause()));
    } catch (IllegalAccessException e) {
      throw new IllegalStateException(e);
    }
  }

  static boolean isExternalException(Throwable unchecked) {
    return UNCHECKED_EXCEPTIONS.get(unchecked) != null;
  }

  @SuppressWarnings("unchecked")
  private static <T extends Throwable> RuntimeException recordAndThrow(Throwable thrown) throws T {
    if (thrown instanceof RuntimeException || thrown instanceof Error) {
      UNCHECKED_EXCEPTIONS.put(thrown, true);
    }
    throw (T) thrown;
  }
}
