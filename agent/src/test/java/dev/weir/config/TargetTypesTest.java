package dev.weir.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weir.config.TopicTarget.SendAttributes;
import dev.weir.config.TopicTarget.SendOperation;
import dev.weir.config.TopicTarget.SendRejectedException;
import dev.weir.config.hocon.DocumentLoader;
import dev.weir.config.hocon.FileSnapshot;
import dev.weir.config.hocon.InvalidRulesException;
import dev.weir.config.hocon.ValidationErrors;
import dev.weir.config.reader.RuleSetReader;
import dev.weir.engine.EngineFixture;
import dev.weir.engine.context.ThreadContext;
import dev.weir.engine.execution.Execution;
import dev.weir.engine.execution.ExecutionResult;
import dev.weir.guard.registry.GuardTypes;
import dev.weir.rule.RuleSet;
import dev.weir.rule.TargetType;
import dev.weir.rule.format.RuleFormatter;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A target type that the reader and the engine do not know needs only to be registered. */
class TargetTypesTest extends EngineFixture {
  @TempDir private Path directory;

  private RuleSet readRule(String settings) throws IOException, InvalidRulesException {
    List<TargetType> targetTypes = new ArrayList<>(TargetTypes.ALL);
    targetTypes.add(TopicTarget.INSTANCE);
    Path file =
        Files.writeString(directory.resolve("rules.conf"), "rules { sends { " + settings + " } }");
    ValidationErrors errors = new ValidationErrors();
    DocumentLoader loader = new DocumentLoader(new FileSnapshot(), errors, false);
    RuleSet rules =
        new RuleSetReader(targetTypes, GuardTypes.getAll())
            .read(RulesFile.parse(file, loader, Map.of()));
    if (errors.getCount() > 0) {
      throw errors.toException();
    }
    return rules;
  }

  /** Returns null if no rule applies. */
  private Execution createExecution(String broker, String topic) {
    return Execution.of(
        engine,
        TopicTarget.matchSend(engine.getRules(), topic),
        new SendAttributes(ThreadContext.current(), broker, topic));
  }

  private ExecutionResult sendOrder(String broker, Callable<String> send) {
    return createExecution(broker, "orders").run(new SendOperation(send));
  }

  private void sendFailingOrder(String broker, Exception exception) {
    Callable<String> send =
        () -> {
          throw exception;
        };
    assertThat(sendOrder(broker, send).thrown).isSameAs(exception);
  }

  @Test
  void rejectsMatchingCallOverLimit() throws Exception {
    loadRules(readRule("topic = orders, limit = 1/min"));
    assertThat(sendOrder("a", () -> "sent").value).isEqualTo("sent");
    assertThat(sendOrder("a", () -> "sent").thrown)
        .isInstanceOf(SendRejectedException.class)
        .hasMessageStartingWith("rule 'sends' rejected the call: ");
    assertThat(createExecution("a", "refunds")).isNull();
    assertThat(isCallAdmitted(BUY)).isTrue();
  }

  @Test
  void breakerUsesTargetsClassifierAndHostAttribute() throws Exception {
    loadRules(readRule("topic = orders, breaker { consecutive-failures = 1 }"));
    sendFailingOrder("a", new IllegalArgumentException("message too large"));
    sendFailingOrder("a", new IOException("connection reset"));
    assertThat(sendOrder("a", () -> "sent").thrown).isInstanceOf(SendRejectedException.class);
    assertThat(sendOrder("b", () -> "sent").value).isEqualTo("sent");
  }

  @Test
  void formatsRuleWithTargetsPatterns() throws Exception {
    RuleSet rules = readRule("topic = [orders, refunds], limit = 1/s");
    assertThat(RuleFormatter.format(rules.rules.getFirst()))
        .contains("topic = [\"orders\", \"refunds\"]");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          topic = a1, limit = 1/s                    | has only lower-case letters
          topic = a, deadline = 1s                   | does nothing on topic rules; use timeout
          topic = a, limit = 1/s, sql = x            | does nothing on topic rules; remove it
          topic = a, limit = 1/s, fallback.value = 0 | does nothing on topic rules; put it on a method rule
          topic = a, jdbc = "*", limit = 1/s         | is a second target beside jdbc
          limit = 1/s                                | add inbound, outbound, jdbc, method or topic
          """)
  void validatesSettingsAgainstTargetsCapabilities(String settings, String expectedError) {
    assertThatThrownBy(() -> readRule(settings))
        .isInstanceOf(InvalidRulesException.class)
        .hasMessageContaining(expectedError);
  }
}
