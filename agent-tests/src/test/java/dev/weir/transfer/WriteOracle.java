package dev.weir.transfer;

import com.example.fixture.transfer.Outcome;
import com.example.fixture.transfer.Step;
import com.example.fixture.transfer.TraceEvent;
import com.example.fixture.transfer.Transfer;
import com.example.fixture.transfer.Wiring;
import dev.weir.transfer.Violation.Kind;
import java.util.ArrayList;
import java.util.List;
import java.util.TreeMap;

/**
 * Compares what a transfer's client and application were told with what was applied. It accepts
 * every outcome, so it does not depend on which timeouts fired.
 */
final class WriteOracle {
  private WriteOracle() {}

  static List<Violation> findViolations(TransferResult result, AppliedWrites appliedWrites) {
    Transfer transfer = result.transfer();
    var violations = new ArrayList<Violation>();
    var transactionCounts = new TreeMap<Integer, Long>();
    for (int stepIndex = 0; stepIndex < transfer.steps().size(); stepIndex++) {
      if (transfer.steps().get(stepIndex) instanceof Step.Write write) {
        long count = appliedWrites.countApplications(transfer, stepIndex, write);
        for (Kind kind : checkWrite(result, stepIndex, count)) {
          violations.add(
              new Violation(kind, "step %d was applied %d times".formatted(stepIndex, count)));
        }
        if (isTransactionalWrite(transfer, stepIndex) && !isOmittedByCaller(result, stepIndex)) {
          transactionCounts.put(stepIndex, count);
        }
      }
    }
    if (transactionCounts.values().stream().map(count -> count > 0).distinct().count() > 1) {
      violations.add(
          new Violation(Kind.PARTIAL_TRANSACTION, "applications by step: " + transactionCounts));
    }
    return violations;
  }

  private static List<Kind> checkWrite(TransferResult result, int stepIndex, long count) {
    Transfer transfer = result.transfer();
    boolean isReplacedByFallback =
        result.outcome() == Outcome.WORKFLOW_FALLBACK
            || (result.outcome() == Outcome.SERVICE_FALLBACK && transfer.isServiceStep(stepIndex));
    boolean isRequired = result.outcome() != Outcome.FAILED && !isReplacedByFallback;
    boolean isAcknowledged = result.trace().contains(new TraceEvent.WriteAcknowledged(stepIndex));

    var kinds = new ArrayList<Kind>();
    if (count == 0 && (isRequired || isAcknowledged)) {
      kinds.add(isRequired ? Kind.FALSE_SUCCESS : Kind.LOST_WRITE);
    }
    if (count > 1) {
      kinds.add(Kind.REPEATED_WRITE);
    }
    if (count > 0 && isReplacedByFallback) {
      kinds.add(Kind.FALLBACK_WITH_WRITES);
    }
    if (count > 0 && !isAcknowledged && needsCommit(transfer, stepIndex)) {
      kinds.add(Kind.INTERRUPTED_COMMIT);
    }
    return kinds;
  }

  /** A caller that receives a fallback may commit its own writes without those of the service. */
  private static boolean isOmittedByCaller(TransferResult result, int stepIndex) {
    return result.outcome() == Outcome.SERVICE_FALLBACK
        && result.transfer().wiring().hasCallerTransaction()
        && result.transfer().isServiceStep(stepIndex);
  }

  /** Outside a larger transaction, each JPA write has one of its own. */
  private static boolean needsCommit(Transfer transfer, int stepIndex) {
    return transfer.steps().get(stepIndex) instanceof Step.DatabaseStep
        && (transfer.isInTransaction(stepIndex)
            || transfer.wiring().persistence() == Wiring.Persistence.JPA);
  }

  private static boolean isTransactionalWrite(Transfer transfer, int stepIndex) {
    return transfer.steps().get(stepIndex) instanceof Step.DatabaseStep
        && transfer.isInTransaction(stepIndex);
  }
}
