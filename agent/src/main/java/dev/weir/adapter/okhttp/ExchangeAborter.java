package dev.weir.adapter.okhttp;

import static dev.weir.adapter.spi.ReflectionUtils.invokeMethod;
import static dev.weir.adapter.spi.ReflectionUtils.invokeNonNull;

import dev.weir.adapter.spi.ReflectionUtils;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.net.SocketTimeoutException;
import java.util.Collection;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Aborts the current exchange of a call without cancelling the call, so that it can be retried. */
public final class ExchangeAborter {
  private final OkHttpMembers members;

  public ExchangeAborter(OkHttpMembers members) {
    this.members = members;
  }

  /** Closes the socket, or resets the HTTP/2 stream, that the call is using or opening. */
  void abortExchange(Object callHandle) {
    // Up to 3.13.
    Object allocation = members.readOptionalField(callHandle, "streamAllocation");
    abortActiveExchange(allocation, "codec");
    closeExclusiveConnection(allocation, "connection");
    Object owner = getExchangeOwner(callHandle);
    abortActiveExchange(owner, "exchange");
    closeExclusiveConnection(
        members.readOptionalField(owner, "exchangeFinder"), "connectingConnection");
    closeExclusiveConnection(owner, "connectionToCancel");
    Object connectAttempts = members.readOptionalField(owner, "plansToCancel");
    if (connectAttempts != null) {
      ((Collection<?>) connectAttempts).forEach(this::invokeCancel);
    }
  }

  private void abortActiveExchange(@Nullable Object owner, String exchangeField) {
    Object exchange = members.readOptionalField(owner, exchangeField);
    Object connection = members.readOptionalField(owner, "connection");
    if (exchange == null) {
      return;
    }
    if (members.readOptionalField(connection, "http2Connection") == null) {
      closeExclusiveConnection(owner, "connection");
    } else {
      preventReuse(connection);
      resetAsTimedOut(
          members.readOptionalField(members.readOptionalField(exchange, "codec"), "stream"));
      invokeCancel(exchange);
    }
  }

  /** Since 4.3, resetting a stream whose call is not cancelled prevents reuse of its connection. */
  private void resetAsTimedOut(@Nullable Object stream) {
    if (stream == null) {
      return;
    }
    Class<?> errorCodeType =
        ReflectionUtils.requireClass(
            members.root + "internal.http2.ErrorCode", stream.getClass().getClassLoader());
    Object connection = members.readRequiredField(stream, "connection");
    Method writeResetMethod =
        ReflectionUtils.findMethod(
            connection.getClass(), "writeSynResetLater$okhttp", int.class, errorCodeType);
    Object cancelCode =
        ReflectionUtils.readField(
            ReflectionUtils.requireField(errorCodeType, "CANCEL"), errorCodeType);
    if (writeResetMethod != null
        && (Boolean)
            invokeNonNull(
                members.requireMethod(stream, OkHttpMembers.CLOSE_STREAM),
                stream,
                cancelCode,
                new SocketTimeoutException("timeout"))) {
      invokeMethod(
          writeResetMethod, connection, members.readRequiredField(stream, "id"), cancelCode);
    }
  }

  /**
   * Closes the connection in the field {@code connectionField} of {@code owner}, unless it uses
   * HTTP/2 or has been released: other calls may then be using it. Ownership is checked, and reuse
   * prevented, under the monitor that OkHttp holds to pool or acquire the connection. That is the
   * pool's monitor in early versions and the connection's in later ones.
   */
  private void closeExclusiveConnection(@Nullable Object owner, String connectionField) {
    Object connection = members.readOptionalField(owner, connectionField);
    if (connection == null) {
      return;
    }
    Object pool = members.readOptionalField(owner, "connectionPool");
    synchronized (pool != null ? pool : connection) {
      synchronized (connection) {
        if (members.readOptionalField(owner, connectionField) != connection
            || members.readOptionalField(connection, "http2Connection") != null) {
          return;
        }
        preventReuse(connection);
      }
    }
    invokeCancel(connection);
  }

  /**
   * After an authenticator throws, a transmitter keeps the exchange of that response and accepts no
   * new one.
   */
  public void detachAbandonedExchange(Object callHandle) {
    detachExchange(members.readOptionalField(callHandle, "transmitter"));
  }

  /**
   * Closes the connection of a response with status 101. Closing that response's body leaves the
   * exchange open, and the call then accepts no new one.
   */
  public void closeUpgradedConnection(Object callHandle) {
    Object allocation = members.readOptionalField(callHandle, "streamAllocation");
    if (allocation != null) {
      invokeMethod(
          members.requireMethod(allocation, OkHttpMembers.FAIL_STREAM), allocation, (Object) null);
      return;
    }
    Object owner = getExchangeOwner(callHandle);
    detachExchange(owner);
    // OkHttp 5 has set this flag by now, and fails another upgrade of the call while it is set.
    Field timeoutExitedField = members.getFields(owner).get("timeoutEarlyExit");
    if (timeoutExitedField != null) {
      ReflectionUtils.writeField(timeoutExitedField, owner, false);
    }
  }

  /** From 3.14 to 4.3, a transmitter holds the fields that later versions have in the call. */
  private Object getExchangeOwner(Object callHandle) {
    Object transmitter = members.readOptionalField(callHandle, "transmitter");
    return transmitter != null ? transmitter : callHandle;
  }

  private void detachExchange(@Nullable Object owner) {
    Object exchange = members.readOptionalField(owner, "exchange");
    if (exchange != null) {
      preventReuse(members.readOptionalField(owner, "connection"));
      invokeMethod(members.requireMethod(exchange, "detachWithViolence"), exchange);
    }
  }

  private void invokeCancel(Object target) {
    invokeMethod(members.requireMethod(target, "cancel"), target);
  }

  /**
   * Prevents new exchanges on a connection that may be dead. 3.14 skips the health check of an
   * unused connection, so it would retry a closed one indefinitely.
   */
  private void preventReuse(@Nullable Object connection) {
    Object http2Connection = members.readOptionalField(connection, "http2Connection");
    if (http2Connection != null) {
      sendDegradedPing(http2Connection);
    } else if (connection != null) {
      Map<String, Field> fields = members.getFields(connection);
      Field noReuseField = fields.getOrDefault("noNewExchanges", fields.get("noNewStreams"));
      try {
        Objects.requireNonNull(noReuseField).setBoolean(connection, true);
      } catch (IllegalAccessException e) {
        throw new IllegalStateException(e);
      }
    }
  }

  /**
   * Sends the ping that OkHttp's read timeout would send if the abort did not preempt it: an HTTP/2
   * connection is abandoned if it does not respond. If it were abandoned immediately, it could
   * close during another call's last read.
   */
  private void sendDegradedPing(Object http2Connection) {
    Map<String, Method> methods = members.getMethods(http2Connection);
    Method pingMethod =
        methods.getOrDefault("sendDegradedPingLater", methods.get("sendDegradedPingLater$okhttp"));
    if (pingMethod != null) {
      invokeMethod(pingMethod, http2Connection);
    }
  }
}
