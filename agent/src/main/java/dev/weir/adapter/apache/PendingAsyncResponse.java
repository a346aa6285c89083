package dev.weir.adapter.apache;

/**
 * A response to an asynchronous call that has not yet been delivered to the application's consumer.
 */
public interface PendingAsyncResponse {
  /** Returns the response object that holds the status and the headers. */
  Object getResponseHead();

  void deliver();

  void discard();
}
