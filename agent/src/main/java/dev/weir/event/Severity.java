package dev.weir.event;

/** The severity of a log entry or event, in ascending order. */
public enum Severity {
  INFO,
  WARN,
  ERROR
}
