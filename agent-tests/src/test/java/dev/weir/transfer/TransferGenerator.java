package dev.weir.transfer;

import com.example.fixture.transfer.Step;
import com.example.fixture.transfer.StubBehavior;
import com.example.fixture.transfer.StubBehavior.Failure;
import com.example.fixture.transfer.Transfer;
import com.example.fixture.transfer.Wiring;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** Generates the transfers of one case: their writes, with reads, delays and failures between. */
final class TransferGenerator {
  private final Choices choices;
  private final String caseId;
  private final Wiring wiring;
  private final boolean sharesAccounts;

  TransferGenerator(Choices choices, String caseId, Wiring wiring, boolean sharesAccounts) {
    this.choices = choices;
    this.caseId = caseId;
    this.wiring = wiring;
    this.sharesAccounts = sharesAccounts;
  }

  List<Transfer> generateTransfers(int transferCount) {
    return IntStream.range(0, transferCount).mapToObj(this::generateTransfer).toList();
  }

  private Transfer generateTransfer(int index) {
    // The debit always precedes the credit, so row locks alone cannot deadlock.
    var steps = new ArrayList<Step>(List.of(new Step.Debit(), new Step.Credit()));
    for (int remaining = choices.drawInt(1, 2); remaining > 0; remaining--) {
      int commitDelayMillis = choices.drawBoolean(15) ? drawDelayMillis() : 0;
      insertStep(steps, new Step.InsertEntry(choices.drawBoolean(8), commitDelayMillis));
    }
    if (choices.drawBoolean(55)) {
      String method = choices.drawElement("POST", "POST", "PUT");
      insertStep(steps, new Step.Charge(method, generateStubBehavior(method)));
    }
    if (choices.drawBoolean(25)) {
      insertStep(steps, new Step.GetQuote(generateStubBehavior("GET")));
    }
    if (choices.drawBoolean(30)) {
      insertStep(steps, new Step.ReadBalance());
    }

    boolean callerHasSteps = choices.drawBoolean(wiring.hasCallerTransaction() ? 75 : 35);
    int serviceStart = callerHasSteps ? choices.drawInt(0, steps.size()) : 0;
    int serviceEnd = callerHasSteps ? choices.drawInt(serviceStart, steps.size()) : steps.size();
    if (callerHasSteps && choices.drawBoolean(35)) {
      // A read-only service after all the writes: no later statement reveals an aborted
      // transaction.
      serviceStart = steps.size();
      steps.add(new Step.SlowQuery(choices.drawInt(50, 90), choices.drawBoolean(50)));
      serviceEnd = steps.size();
    }
    // Most rules are on the service, so most delays and failures are too.
    for (Step step : generateDelaysAndFailures()) {
      int stepIndex =
          choices.drawBoolean(80)
              ? choices.drawInt(serviceStart, serviceEnd)
              : choices.drawInt(0, steps.size());
      steps.add(stepIndex, step);
      serviceEnd += stepIndex <= serviceEnd ? 1 : 0;
      serviceStart += stepIndex < serviceStart ? 1 : 0;
    }
    if (choices.drawBoolean(15)) {
      // A failure before the service's first write is retryable in every wiring.
      steps.add(serviceStart, new Step.Throw(1));
      serviceEnd++;
    }
    return new Transfer(
        caseId, index, sharesAccounts, wiring, List.copyOf(steps), serviceStart, serviceEnd);
  }

  private void insertStep(List<Step> steps, Step step) {
    steps.add(choices.drawInt(0, steps.size()), step);
  }

  private List<Step> generateDelaysAndFailures() {
    var steps = new ArrayList<Step>();
    for (int remaining = choices.drawElement(0, 0, 0, 1, 1, 2); remaining > 0; remaining--) {
      int millis = drawDelayMillis();
      steps.add(
          choices.drawElement(
              new Step.Sleep(millis),
              new Step.Park(millis),
              new Step.SlowQuery(millis, false),
              new Step.SlowQuery(millis, true)));
    }
    if (choices.drawBoolean(25)) {
      int failureCount = drawFailureCount();
      steps.add(
          choices.drawBoolean(65)
              ? new Step.Throw(failureCount)
              : new Step.InvalidQuery(failureCount));
    }
    return steps;
  }

  private StubBehavior generateStubBehavior(String method) {
    int delayMillis = choices.drawBoolean(35) ? drawDelayMillis() : 0;
    if (choices.drawBoolean(65)) {
      return new StubBehavior(Failure.NONE, 0, delayMillis);
    }
    // A PUT may be retried after a 503, which is taken to mean that it was not applied.
    Failure failure =
        method.equals("POST")
            ? choices.drawElement(
                Failure.UNAVAILABLE, Failure.APPLIED_THEN_UNAVAILABLE, Failure.LOST_RESPONSE)
            : choices.drawElement(Failure.UNAVAILABLE, Failure.UNAVAILABLE, Failure.LOST_RESPONSE);
    return new StubBehavior(failure, drawFailureCount(), delayMillis);
  }

  private int drawFailureCount() {
    return choices.drawElement(1, 1, 1, 2, 9);
  }

  private int drawDelayMillis() {
    return choices.drawInt(10, 90);
  }
}
