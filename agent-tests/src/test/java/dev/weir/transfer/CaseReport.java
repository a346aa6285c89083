package dev.weir.transfer;

import static java.util.stream.Collectors.joining;

import com.example.fixture.transfer.TraceEvent;
import com.example.fixture.transfer.Transfer;
import java.util.List;
import java.util.stream.Stream;

/**
 * The violations that the oracles find in the results of one case, and a description of a failing
 * case.
 */
record CaseReport(TestCase testCase, List<TransferResult> results, AppliedWrites appliedWrites) {
  List<Violation.Kind> getViolationKinds() {
    return results.stream().flatMap(this::findViolations).map(Violation::kind).distinct().toList();
  }

  private Stream<Violation> findViolations(TransferResult result) {
    return Stream.concat(
        WriteOracle.findViolations(result, appliedWrites).stream(),
        FailureOracle.findViolations(result).stream());
  }

  @Override
  public String toString() {
    var text = new StringBuilder();
    text.append(
        "%s; rerun with -D%s=%d\n"
            .formatted(getViolationKinds(), TransferModelIT.CASE_PROPERTY, testCase.seed()));
    text.append("  %s, isConcurrent=%b\n".formatted(testCase.wiring(), testCase.isConcurrent()));
    testCase.rules().forEach(rule -> text.append("  ").append(rule).append('\n'));
    results.forEach(result -> appendResult(text, result));
    return text.toString();
  }

  private void appendResult(StringBuilder text, TransferResult result) {
    Transfer transfer = result.transfer();
    text.append("  transfer %d: %s\n".formatted(transfer.index(), result.outcome()));
    for (int stepIndex = 0; stepIndex < transfer.steps().size(); stepIndex++) {
      String owner = transfer.isServiceStep(stepIndex) ? "service" : "caller";
      text.append(
          "    step %d in %s: %s\n".formatted(stepIndex, owner, transfer.steps().get(stepIndex)));
    }
    text.append(
        result.trace().stream()
            .map(CaseReport::formatEvent)
            .collect(joining(" ", "    trace: ", "\n")));
    findViolations(result).forEach(violation -> text.append("    ").append(violation).append('\n'));
  }

  private static String formatEvent(TraceEvent event) {
    return switch (event) {
      case TraceEvent.ServiceEntered _ -> "service";
      case TraceEvent.StepStarted(int stepIndex) -> "start(" + stepIndex + ")";
      case TraceEvent.WriteAcknowledged(int stepIndex) -> "acknowledged(" + stepIndex + ")";
      case TraceEvent.StepFailed failure ->
          "failed(%d) after %d ms%s"
              .formatted(
                  failure.stepIndex(),
                  failure.elapsed().toMillis(),
                  formatExceptions(failure.exceptions()));
      case TraceEvent.TransferFailed(List<String> exceptions) ->
          "transfer failed" + formatExceptions(exceptions);
    };
  }

  private static String formatExceptions(List<String> exceptions) {
    return exceptions.stream().collect(joining("\n        ", "\n        ", "\n     "));
  }
}
