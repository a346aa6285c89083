package dev.weir.adapter.apache;

/**
 * The join points inside a client at which an {@link ApacheAttemptState} is updated or consulted.
 */
public enum ApacheJoinPoint {
  /** The application calls the client. The other join points are nested in this one. */
  EXECUTE,
  /** The client reads the timeout for a lease or a connect. */
  WAIT_TIMEOUT,

  /** A client with the API from before 4.3 waits for a lease. */
  LEGACY_LEASE,

  /** The client passes the request the handle that an abort must cancel. */
  ABORT_HANDLE,

  /** The client checks whether the request was aborted, before it continues or retries. */
  ABORT_CHECK,

  /** The client checks whether to retry, where its retry loop cannot be bypassed. */
  RETRY_CHECK,

  /** The element of the client's execution chain that implements its built-in retries. */
  RETRY_LOOP,
  RETRY_DELAY,

  /** A request is written and the head of its response is read. */
  SEND,

  /** A connection is released to its pool. */
  CONNECTION_RELEASE,

  /** Version 3's {@link #CONNECTION_RELEASE}. */
  V3_CONNECTION_RELEASE,

  /**
   * An asynchronous exchange of version 4 requests a connection, initially on the attempt's thread.
   */
  ASYNC_HANDLER,
  ASYNC_CONNECT_TIMEOUT,
  ASYNC_REQUEST,
  PIPELINE,

  /** Version 5 starts an asynchronous exchange, on the thread of the attempt. */
  ASYNC_RUNTIME,
  ASYNC_RETRY_LOOP,
  ASYNC_WAIT,
  ASYNC_LEASE,
  ASYNC_SESSION,

  /** The reactor delivers a connected socket. */
  ASYNC_CONNECTED,
  ASYNC_SEND,
  /** An endpoint is released to an asynchronous connection manager of version 5. */
  ASYNC_RELEASE,
  /** An HTTP/2 stream writes its headers, or more of its body. */
  STREAM_OUTPUT,

  /** A minimal client is given an exchange handler, or asked for an endpoint. */
  UNGUARDED_EXCHANGE;

  /** Returns whether the advice invokes the woven method with different arguments. */
  boolean reinvokesMethod() {
    return this == EXECUTE || this == LEGACY_LEASE || this == ASYNC_LEASE || this == ASYNC_SESSION;
  }
}
