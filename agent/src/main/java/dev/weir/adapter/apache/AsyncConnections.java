package dev.weir.adapter.apache;

import static java.util.Objects.requireNonNull;

import dev.weir.adapter.apache.ApacheAdapter.ExitAction;
import dev.weir.adapter.spi.WeakIdentityMap;
import dev.weir.adapter.spi.http.ConnectionOwnership;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;

/**
 * Closes the connections of version 5's asynchronous clients that an abort could not close itself.
 * These join points have no attempt, and may be in an HttpCore that is used without a client.
 */
public final class AsyncConnections {
  /** The typed part, which needs only HttpCore. */
  public interface Closer {
    void closeImmediately(Object connection);
  }

  private static final ApacheAdapterLoader<Closer> CLOSER_LOADER =
      new ApacheAdapterLoader<>(ApacheVersion.V5, Closer.class, "v5.ImmediateCloser");

  private static final WeakIdentityMap<ConnectionOwnership> OWNERSHIP_BY_ENDPOINT =
      new WeakIdentityMap<>();

  private AsyncConnections() {}

  /**
   * Tracks an endpoint that the minimal client has leased. Closing an endpoint is not atomic with
   * its release, and could close the next call's connection.
   */
  public static ConnectionOwnership trackEndpoint(Object endpoint) {
    ConnectionOwnership ownership = new ConnectionOwnership();
    OWNERSHIP_BY_ENDPOINT.put(endpoint, ownership);
    return ownership;
  }

  /** If an abort owns {@code endpoint}, closes it here too, so that the pool discards it. */
  static void prepareRelease(@Nullable Object endpoint) {
    ConnectionOwnership ownership =
        endpoint == null ? null : OWNERSHIP_BY_ENDPOINT.remove(endpoint);
    if (endpoint != null && ownership != null && !ownership.tryRelease(endpoint)) {
      closeImmediately(endpoint);
    }
  }

  /**
   * Closes {@code session} if {@code request} is cancelled. A cancellation that occurs while the
   * reactor is opening the socket finds nothing to close, and the reactor then passes the session
   * to a request that notifies no callback.
   */
  static ExitAction onConnected(Future<?> request, Object session) {
    return voidResult -> {
      if (request.isCancelled()) {
        closeImmediately(session);
      }
      return voidResult;
    };
  }

  private static void closeImmediately(Object connection) {
    Closer closer =
        CLOSER_LOADER.find(
            requireNonNull(ApacheReflection.findSupertype(connection, "ModalCloseable")));
    if (closer != null) {
      closer.closeImmediately(connection);
    }
  }
}
