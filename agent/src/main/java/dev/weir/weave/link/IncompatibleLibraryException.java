package dev.weir.weave.link;

import dev.weir.event.InternalErrors;

/** A typed adapter cannot be linked to the loaded copy of its library. */
final class IncompatibleLibraryException extends Exception {
  private static final long serialVersionUID = 1;

  /** Bounds the traversal of a chain of causes, which may be cyclic. */
  private static final int MAX_CAUSE_DEPTH = 16;

  IncompatibleLibraryException(String message) {
    super(message, null, false, false);
  }

  /** Describes a failure to load, link or construct a typed class by its root cause. */
  static IncompatibleLibraryException fromFailure(Throwable failure) {
    rethrowVirtualMachineError(failure);
    Throwable cause = failure;
    for (int depth = 0; depth < MAX_CAUSE_DEPTH && cause.getCause() != null; depth++) {
      cause = cause.getCause();
    }
    String message = String.valueOf(cause.getMessage());
    if (cause instanceof ClassNotFoundException || cause instanceof NoClassDefFoundError) {
      return new IncompatibleLibraryException("class " + message.replace('/', '.') + " is missing");
    }
    if (!(cause instanceof LinkageError || cause instanceof ReflectiveOperationException)) {
      InternalErrors.report("loading an adapter", cause);
    }
    // The JVM may append a dump of the bytecode, or the loaders' identity hash codes, which would
    // make
    // the warning differ for each copy of the library.
    return new IncompatibleLibraryException(cause.toString().split("\n| \\(", 2)[0]);
  }

  /**
   * Stack or heap exhaustion says nothing about the library, but class loaders and reflection wrap
   * it in other exceptions.
   */
  static void rethrowVirtualMachineError(Throwable failure) {
    Throwable cause = failure;
    for (int depth = 0; depth < MAX_CAUSE_DEPTH && cause != null; depth++) {
      if (cause instanceof VirtualMachineError) {
        throw (VirtualMachineError) cause;
      }
      cause = cause.getCause();
    }
  }
}
