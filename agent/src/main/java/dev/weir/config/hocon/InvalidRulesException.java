package dev.weir.config.hocon;

/**
 * Thrown if a rules file is invalid. The message has one validation error per line, in file order,
 * each as {@code FILE:LINE: setting.path: description; hint}.
 */
public final class InvalidRulesException extends Exception {
  private static final long serialVersionUID = 1L;

  private final String message;

  InvalidRulesException(String message) {
    this.message = message;
  }

  @Override
  public String getMessage() {
    return message;
  }
}
