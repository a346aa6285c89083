package dev.weir.transfer;

import com.example.fixture.transfer.Outcome;
import com.example.fixture.transfer.TraceEvent;
import java.util.Collections;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;

/** Behavior that a run must exhibit, or else it could pass with an agent that does nothing. */
enum Coverage {
  COMPLETION,
  /** A transfer completed after a method ran again. */
  SUCCESSFUL_RETRY,
  FALLBACK,
  TIMEOUT,
  EXPIRED_DEADLINE,
  REJECTION;

  /** Returns the number of transfers that exhibited each behavior. */
  static Map<Coverage, Long> countTransfers(List<TransferResult> results) {
    var counts = new EnumMap<Coverage, Long>(Coverage.class);
    for (Coverage coverage : values()) {
      counts.put(coverage, results.stream().filter(coverage::isExhibitedBy).count());
    }
    return counts;
  }

  private boolean isExhibitedBy(TransferResult result) {
    Outcome outcome = result.outcome();
    return switch (this) {
      case COMPLETION -> outcome == Outcome.COMPLETED;
      case SUCCESSFUL_RETRY ->
          outcome == Outcome.COMPLETED
              && Collections.frequency(result.trace(), new TraceEvent.ServiceEntered()) > 1;
      case FALLBACK -> outcome == Outcome.SERVICE_FALLBACK || outcome == Outcome.WORKFLOW_FALLBACK;
      case TIMEOUT -> hasAction(result, GuardAction.Kind.TIMEOUT);
      case EXPIRED_DEADLINE ->
          hasAction(result, GuardAction.Kind.DEADLINE_REJECTION)
              || hasAction(result, GuardAction.Kind.DEADLINE_TIMEOUT);
      case REJECTION -> hasAction(result, GuardAction.Kind.REJECTION);
    };
  }

  private static boolean hasAction(TransferResult result, GuardAction.Kind kind) {
    return GuardAction.parseAll(result.getExceptions()).stream()
        .anyMatch(action -> action.kind() == kind);
  }
}
