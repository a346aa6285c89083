package dev.weir.engine.metrics;

import static dev.weir.engine.metrics.SkippedAction.DEADLINE;
import static dev.weir.engine.metrics.SkippedAction.FALLBACK;
import static dev.weir.engine.metrics.SkippedAction.REJECTION;
import static dev.weir.engine.metrics.SkippedAction.RETRY;

import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Why a {@link SkippedAction} is unsafe. Reasons that fewer opt-ins override come first, so the
 * first of several decides.
 */
@SuppressWarnings("ImmutableEnumChecker") // The list is private and never modified.
public enum SkipReason {
  OPEN_TRANSACTION(
      "the attempt wrote or had a statement fail in a transaction that is still open",
      "put the rule on a method outside the transaction"),
  UNFLUSHED_WRITES(
      "the attempt used an ORM session or a JDBC batch that may hold writes for a later flush",
      "put the rule on a method outside the transaction, or set read-only = true if it only reads"),
  CALLER_ROLLED_BACK(
      "the attempt rolled back writes that its caller had made",
      "put the rule on a method outside the transaction"),
  RETRY_OUTSIDE_TRANSACTION(
      "the method returns a future, and would be retried on a thread outside its caller's transaction",
      "set read-only = true if the method changes nothing"),
  LOGIN_REJECTED("the database rejected a login, and repeating it may lock the account", null),
  UNTESTED_DATABASE(
      "repeating a statement is known to be safe only on PostgreSQL, MariaDB, MySQL and H2",
      "put retry on a method outside the transaction"),
  TLS_DOWNGRADE("fallback.url would send an https request over http", "use an https URL"),
  BACKUP_FOR_SENT_WRITE(
      "the request is a write and may have reached the first server",
      "set read-only = true if it changes nothing"),
  BACKUP_FOR_CONSUMED_BODY("the request's body cannot be sent again", null),
  ONE_SHOT_INPUT("the attempt may have consumed a one-shot argument or body", null, FALLBACK),
  IRREVERSIBLE_WRITE(
      "the attempt made a write that cannot be undone",
      "set read-only = true on a rule for calls that change nothing",
      RETRY,
      FALLBACK),
  WRITE_ON_OTHER_THREAD(
      "the method passes work to another thread, and a thread outside any request wrote meanwhile",
      "set read-only = true if the method changes nothing",
      RETRY,
      FALLBACK),
  ATTEMPT_STILL_RUNNING(
      "the attempt may still be running on another thread",
      "set read-only = true if the method changes nothing",
      RETRY),
  INTERNAL_ERROR("an internal error may have hidden a write", null, RETRY, FALLBACK),
  WRITE_REQUEST(
      "it would report success for a write",
      "set read-only = true if the request changes nothing, or use a status of 400 or more",
      FALLBACK),
  REQUEST_HAS_WRITTEN(
      "the request has made a write that cannot be undone", null, DEADLINE, REJECTION),
  TRANSACTION_HAS_WRITTEN("the statement's transaction may hold locks", null, REJECTION);

  private final String description;
  private final @Nullable String alternative;
  private final List<SkippedAction> overridableActions;

  SkipReason(String description, @Nullable String alternative, SkippedAction... overridable) {
    this.description = description;
    this.alternative = alternative;
    overridableActions = Arrays.asList(overridable);
  }

  /** Returns the reason that decides, or null if both are null. */
  public static @Nullable SkipReason selectStrictest(
      @Nullable SkipReason first, @Nullable SkipReason second) {
    return first == null || (second != null && second.compareTo(first) < 0) ? second : first;
  }

  /** Whether the opt-in of {@code action} overrides this reason. */
  public boolean isOverridable(SkippedAction action) {
    return overridableActions.contains(action);
  }

  /** Whether the caller's transaction must learn of the failure through an exception. */
  public boolean concernsOpenTransaction() {
    return compareTo(CALLER_ROLLED_BACK) <= 0;
  }

  /** Formats the log line's text after the rule's name. */
  public String describe(SkippedAction action) {
    String optIn = isOverridable(action) ? action.optIn + " overrides" : "no setting overrides";
    return ("skipped " + action.description + ": " + description + "; " + optIn + " this")
        + (alternative == null ? "" : "; alternatively, " + alternative);
  }
}
