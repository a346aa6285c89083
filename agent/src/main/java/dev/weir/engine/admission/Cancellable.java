package dev.weir.engine.admission;

/** A blocking call that the application may cancel from another thread while it waits. */
public interface Cancellable {
  boolean isCancelled();

  /** Whether {@link #isCancelled} can become true, so that a waiting thread must poll it. */
  boolean isCancellable();
}
