package dev.weir.transfer;

import com.example.fixture.transfer.Outcome;
import com.example.fixture.transfer.TraceEvent;
import com.example.fixture.transfer.Transfer;
import java.util.List;

/** What the client received for a transfer, and what the application observed. */
record TransferResult(
    TestCase testCase, Transfer transfer, Outcome outcome, List<TraceEvent> trace) {
  /** Returns every exception that a step or the entry point caught. */
  List<String> getExceptions() {
    return trace.stream().flatMap(event -> getExceptions(event).stream()).toList();
  }

  static List<String> getExceptions(TraceEvent event) {
    return switch (event) {
      case TraceEvent.StepFailed failure -> failure.exceptions();
      case TraceEvent.TransferFailed failure -> failure.exceptions();
      default -> List.of();
    };
  }
}
