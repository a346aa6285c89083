package dev.weir.transfer;

import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/** What a rule did to a call, parsed from the message of an exception that the application got. */
record GuardAction(String ruleName, Kind kind) {
  enum Kind {
    /** A limit, concurrency guard or breaker rejected the call. */
    REJECTION,
    /** The call was not started because a deadline had expired. */
    DEADLINE_REJECTION,
    /** A deadline stopped the running call. */
    DEADLINE_TIMEOUT,
    /** A {@code timeout} stopped the call, or rejected it inside a method that had timed out. */
    TIMEOUT,
    INJECTED_FAULT
  }

  private static final Pattern MESSAGE =
      Pattern.compile("rule '([^']+)' (rejected|stopped|failed) the call([^;\\]]*)");

  static List<GuardAction> parseAll(List<String> exceptions) {
    return exceptions.stream()
        .flatMap(exception -> MESSAGE.matcher(exception).results())
        .map(match -> new GuardAction(match.group(1), parseKind(match)))
        .distinct()
        .toList();
  }

  private static Kind parseKind(MatchResult match) {
    String reason = match.group(3);
    boolean isStopped = match.group(2).equals("stopped");
    if (match.group(2).equals("failed")) {
      return Kind.INJECTED_FAULT;
    }
    if (reason.contains("deadline of")) {
      return isStopped ? Kind.DEADLINE_TIMEOUT : Kind.DEADLINE_REJECTION;
    }
    return isStopped || reason.contains("timeout of") ? Kind.TIMEOUT : Kind.REJECTION;
  }
}
