package dev.weir.transfer;

import com.example.fixture.transfer.Database;
import com.example.fixture.transfer.PaymentClient;
import com.example.fixture.transfer.Transfer;
import com.example.fixture.transfer.Wiring;
import java.util.List;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.function.Predicate;

/**
 * Rules and the transfers that run under them, all derived from {@code seed}. Different cases share
 * only the JVM, its pools and the database.
 *
 * @param isConcurrent whether the transfers start together instead of one after another
 */
record TestCase(
    long seed, Wiring wiring, List<Rule> rules, List<Transfer> transfers, boolean isConcurrent) {
  /** Limited by the digits of a balance: see {@link Transfer#AMOUNT_RADIX}. */
  private static final int MAX_TRANSFERS = 4;

  static Database selectDatabase(long seed) {
    return List.of(Database.values()).get(Math.floorMod(seed, Database.values().length));
  }

  static TestCase generate(long seed) {
    var choices = new Choices(new SplittableRandom(seed));
    String caseId = "case%016x".formatted(seed);
    var wiring =
        new Wiring(
            choices.drawBoolean(80) ? Wiring.EntryPoint.HTTP_REQUEST : Wiring.EntryPoint.BATCH_JOB,
            choices.drawElement(Wiring.ThreadKind.values()),
            choices.drawElement(Wiring.Persistence.values()),
            choices.drawElement(Wiring.Proxy.values()),
            choices.drawBoolean(30),
            choices.drawElement(PaymentClient.Library.values()));
    boolean isConcurrent = choices.drawBoolean(30);
    List<Rule> rules = new RuleGenerator(choices, caseId, isConcurrent).generateRules(wiring);
    // Without the agent too, H2 can lose a committed update that races with a rollback of its row.
    boolean sharesAccounts = !isConcurrent || selectDatabase(seed) != Database.H2;
    List<Transfer> transfers =
        new TransferGenerator(choices, caseId, wiring, sharesAccounts)
            .generateTransfers(choices.drawInt(isConcurrent ? 3 : 1, MAX_TRANSFERS));
    return new TestCase(seed, wiring, rules, transfers, isConcurrent);
  }

  boolean hasOnlyMethodRules() {
    return rules.stream().allMatch(rule -> rule.target().isMethod());
  }

  Optional<Rule> findRule(Predicate<Rule> condition) {
    return rules.stream().filter(condition).findFirst();
  }
}
