package dev.weir.transfer;

import com.example.fixture.transfer.Step;
import com.example.fixture.transfer.Transfer;
import java.util.Map;

/**
 * The final contents of the database and the payment stub.
 *
 * @param balances by account identifier
 * @param entryCounts by step identifier
 * @param chargedAmounts by step identifier
 */
record AppliedWrites(
    Map<String, Long> balances, Map<String, Long> entryCounts, Map<String, Long> chargedAmounts) {
  /** Returns how many times {@code write}, the step at {@code stepIndex}, was applied. */
  long countApplications(Transfer transfer, int stepIndex, Step.Write write) {
    String stepId = transfer.getStepId(stepIndex);
    return switch (write) {
      case Step.Debit _ -> countBalanceUpdates(transfer, transfer.getSourceAccount());
      case Step.Credit _ -> countBalanceUpdates(transfer, transfer.getTargetAccount());
      case Step.InsertEntry _ -> entryCounts.getOrDefault(stepId, 0L);
      case Step.Charge _ -> chargedAmounts.getOrDefault(stepId, 0L) / transfer.getAmount();
    };
  }

  private long countBalanceUpdates(Transfer transfer, String accountId) {
    long balance = Math.abs(balances.getOrDefault(accountId, 0L));
    return balance / transfer.getAmount() % Transfer.AMOUNT_RADIX;
  }
}
