package dev.weir.cli;

/**
 * Thrown when a command fails. The message gives the cause and a hint, and the exit status is 1.
 */
final class CommandException extends Exception {
  private static final long serialVersionUID = 1L;

  CommandException(String message) {
    super(message);
  }
}
