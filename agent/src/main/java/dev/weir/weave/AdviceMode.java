package dev.weir.weave;

/**
 * Determines how much of a woven method its advice can read and change. Declared in order of
 * increasing capability.
 */
public enum AdviceMode {
  /** The advice receives no arguments and cannot supply a result, so a call allocates nothing. */
  LEAN,

  /** The advice receives the arguments and can replace the result. */
  FULL,

  /**
   * Like {@link #FULL}, and the body runs with the values that the advice leaves in {@code
   * arguments}. Each must have its parameter's type, boxed if that is primitive. The advice should
   * assign them last, since they also apply after an internal error.
   */
  MUTABLE_ARGUMENTS,

  /**
   * Like {@link #FULL}, plus a {@link ProceedingJoinPoint}, which accepts any arguments. Not
   * possible in Java 8's own classes.
   */
  REPLAYABLE
}
