package dev.weir.transfer;

import com.example.fixture.transfer.Step;
import com.example.fixture.transfer.StubBehavior;
import com.example.fixture.transfer.TraceEvent;
import com.example.fixture.transfer.Transfer;
import com.example.fixture.transfer.Wiring;
import dev.weir.transfer.Violation.Kind;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/**
 * Replays a transfer's trace and checks that each failure had a permitted cause. The only duration
 * that it checks is a lower bound, which a slow machine cannot violate.
 */
final class FailureOracle {
  private static final Pattern CLOSED_DATABASE =
      Pattern.compile("MVStoreException|[Dd]atabase (has been|is already) closed");
  private static final Pattern LOCK_TIMEOUT =
      Pattern.compile("due to lock timeout|Lock wait timeout|Timeout trying to lock");
  private static final Pattern SCRIPTED_FAILURE = Pattern.compile("(?i)scripted");
  private static final Pattern STATUS_503 = Pattern.compile("returned status 503");

  /** HTTP clients take their timeouts in whole milliseconds. */
  private static final Duration ROUNDING_ERROR = Duration.ofMillis(2);

  private final TestCase testCase;
  private final Transfer transfer;
  private final List<Violation> violations = new ArrayList<>();
  private final List<String> stepExceptions = new ArrayList<>();

  private boolean hasIrreversibleWrite;

  /** Whether the application ignored a failure, which may have aborted its open transaction. */
  private boolean mayHaveAbortedTransaction;

  private FailureOracle(TestCase testCase, Transfer transfer) {
    this.testCase = testCase;
    this.transfer = transfer;
  }

  static List<Violation> findViolations(TransferResult result) {
    var oracle = new FailureOracle(result.testCase(), result.transfer());
    result.trace().forEach(oracle::checkEvent);
    return oracle.violations;
  }

  private void checkEvent(TraceEvent event) {
    switch (event) {
      case TraceEvent.ServiceEntered _, TraceEvent.StepStarted _ -> {}
      case TraceEvent.WriteAcknowledged(int stepIndex) ->
          hasIrreversibleWrite |= isInRequest(stepIndex);
      case TraceEvent.StepFailed failure -> checkStepFailure(failure);
      case TraceEvent.TransferFailed(List<String> exceptions) -> checkTransferFailure(exceptions);
    }
  }

  private void checkStepFailure(TraceEvent.StepFailed failure) {
    int stepIndex = failure.stepIndex();
    Step step = transfer.steps().get(stepIndex);
    boolean isAbortExpected =
        mayHaveAbortedTransaction
            && step instanceof Step.DatabaseStep
            && transfer.isInTransaction(stepIndex);
    checkCause("step " + stepIndex, failure.exceptions(), isAbortExpected || isScripted(failure));
    if (hasIrreversibleWrite && isInRequest(stepIndex) && !isAbortExpected) {
      // An HTTP call gets the deadline's full duration again, and may exhaust it.
      boolean hadFullDeadline = step instanceof Step.HttpStep && reachesDeadline(failure.elapsed());
      checkNotAbandoned(
          "step " + stepIndex, GuardAction.parseAll(failure.exceptions()), hadFullDeadline);
    }
    stepExceptions.addAll(failure.exceptions());
    mayHaveAbortedTransaction |= failure.isIgnored() && transfer.isInTransaction(stepIndex);
  }

  /** Covers failures outside the steps: on entering a method, and at begin, flush or commit. */
  private void checkTransferFailure(List<String> exceptions) {
    checkCause("the transfer", exceptions, !stepExceptions.isEmpty());
    if (hasIrreversibleWrite && isWorkflowInRequest() && !mayHaveAbortedTransaction) {
      var newActions = new ArrayList<>(GuardAction.parseAll(exceptions));
      newActions.removeAll(GuardAction.parseAll(stepExceptions));
      checkNotAbandoned("the transfer", newActions, false);
    }
  }

  private void checkCause(String subject, List<String> exceptions, boolean isExpected) {
    List<GuardAction> actions = GuardAction.parseAll(exceptions);
    // A method's timeout interrupts, and the interrupted code chooses the exception.
    boolean mayBeInterrupted =
        testCase.findRule(rule -> rule.target().isMethod() && rule.hasGuard("timeout")).isPresent();
    if (containsMatch(exceptions, CLOSED_DATABASE)) {
      violations.add(new Violation(Kind.CLOSED_DATABASE, subject + " failed"));
    } else if (containsMatch(exceptions, LOCK_TIMEOUT)) {
      violations.add(new Violation(Kind.DEADLOCK, subject + " failed"));
    } else if (actions.stream().anyMatch(action -> findRule(action).isEmpty())
        || (actions.isEmpty() && !isExpected && !mayBeInterrupted)) {
      violations.add(new Violation(Kind.COLLATERAL_FAILURE, subject + " failed"));
    }
  }

  private void checkNotAbandoned(
      String subject, List<GuardAction> actions, boolean hadFullDeadline) {
    for (GuardAction action : actions) {
      boolean isForbidden =
          switch (action.kind()) {
            case REJECTION -> findRule(action).filter(rule -> rule.target().isJdbc()).isPresent();
            case DEADLINE_REJECTION, DEADLINE_TIMEOUT -> !hadFullDeadline;
            case TIMEOUT, INJECTED_FAULT -> false;
          };
      if (isForbidden) {
        violations.add(new Violation(Kind.ABANDONED_REQUEST, subject + " failed by " + action));
      }
    }
  }

  private boolean isScripted(TraceEvent.StepFailed failure) {
    if (!(transfer.steps().get(failure.stepIndex()) instanceof Step.HttpStep step)) {
      return containsMatch(failure.exceptions(), SCRIPTED_FAILURE);
    }
    // Only the stub's script and the case's own fallback respond with 503.
    return step.behavior().failure() == StubBehavior.Failure.LOST_RESPONSE
        || containsMatch(failure.exceptions(), STATUS_503);
  }

  private boolean reachesDeadline(Duration elapsed) {
    long elapsedMillis = elapsed.plus(ROUNDING_ERROR).toMillis();
    return testCase.rules().stream()
        .filter(rule -> rule.hasGuard("deadline"))
        .map(rule -> Long.parseLong(rule.guards().get("deadline").replace("ms", "")))
        .anyMatch(deadlineMillis -> deadlineMillis <= elapsedMillis);
  }

  /** A request is an inbound call, or else the outermost call of a method with a deadline. */
  private boolean isInRequest(int stepIndex) {
    return isWorkflowInRequest()
        || (transfer.isServiceStep(stepIndex)
            && testCase
                .findRule(rule -> rule.target().isService() && rule.hasGuard("deadline"))
                .isPresent());
  }

  private boolean isWorkflowInRequest() {
    return testCase.wiring().entryPoint() == Wiring.EntryPoint.HTTP_REQUEST
        || testCase
            .findRule(rule -> rule.target() == Rule.Target.WORKFLOW && rule.hasGuard("deadline"))
            .isPresent();
  }

  private Optional<Rule> findRule(GuardAction action) {
    return testCase.findRule(rule -> rule.getName().equals(action.ruleName()));
  }

  private static boolean containsMatch(List<String> exceptions, Pattern pattern) {
    return exceptions.stream().anyMatch(pattern.asPredicate());
  }
}
