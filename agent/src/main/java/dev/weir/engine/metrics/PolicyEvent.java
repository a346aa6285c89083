package dev.weir.engine.metrics;

/** An action that a rule applies to a call, other than rejecting it. */
public enum PolicyEvent {
  TIMEOUT("timeout", "timeouts"),
  RETRY("retry", "retries"),
  FALLBACK("fallback", "fallbacks"),
  FAULT("injected fault", "injected faults");

  final String singularName;
  final String pluralName;

  PolicyEvent(String singularName, String pluralName) {
    this.singularName = singularName;
    this.pluralName = pluralName;
  }
}
