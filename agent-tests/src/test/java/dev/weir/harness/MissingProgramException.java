package dev.weir.harness;

import org.opentest4j.TestAbortedException;

/** Skips a test because a JDK or another external program is not installed. */
final class MissingProgramException extends TestAbortedException {
  private static final long serialVersionUID = 1;

  MissingProgramException(String message) {
    super(message);
  }

  /** Skips the current test unless {@code installed}. With {@code CI=true}, fails it instead. */
  static void throwUnless(boolean installed, String message) {
    if (installed) {
      return;
    }
    if ("true".equals(System.getenv("CI"))) {
      throw new AssertionError(message);
    }
    throw new MissingProgramException(message);
  }
}
