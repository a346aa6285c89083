package dev.weir.transfer;

import com.example.fixture.transfer.Outcome;
import com.example.fixture.transfer.Wiring;
import dev.weir.transfer.Rule.Target;
import java.util.ArrayList;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;

/** Generates the rules of one case. No rule uses a setting that waives a safety invariant. */
final class RuleGenerator {
  private final Choices choices;
  private final String caseId;
  private final boolean isConcurrent;

  /** Cases without time limits reach their retries and fallbacks on an overloaded machine too. */
  private final boolean hasTimeLimits;

  RuleGenerator(Choices choices, String caseId, boolean isConcurrent) {
    this.choices = choices;
    this.caseId = caseId;
    this.isConcurrent = isConcurrent;
    hasTimeLimits = choices.drawBoolean(70);
  }

  List<Rule> generateRules(Wiring wiring) {
    boolean isRequest = wiring.entryPoint() == Wiring.EntryPoint.HTTP_REQUEST;
    Target service = choices.drawElement(Target.SERVICE_INTERFACE, Target.SERVICE_CLASS);
    var rules = new ArrayList<Rule>();
    while (rules.isEmpty()) {
      addRule(rules, Target.INBOUND, isRequest ? 25 : 0);
      addRule(rules, Target.WORKFLOW, 20);
      addRule(rules, service, 60);
      addRule(rules, Target.OUTBOUND, 35);
      addRule(rules, Target.JDBC_STATEMENT, 40);
      addRule(rules, Target.JDBC_CONNECT, isRequest ? 10 : 0);
    }
    return List.copyOf(rules);
  }

  private void addRule(List<Rule> rules, Target target, int percent) {
    if (choices.drawBoolean(percent)) {
      rules.add(new Rule(caseId, target, generateGuards(target)));
    }
  }

  private SortedMap<String, String> generateGuards(Target target) {
    boolean isInbound = target == Target.INBOUND;
    int admissionPercent = target.isJdbc() || target == Target.OUTBOUND ? 25 : 12;
    var guards = new TreeMap<String, String>();
    while (guards.isEmpty()) {
      if (choices.drawBoolean(admissionPercent)) {
        guards.put("limit", generateLimit(target));
      }
      if (choices.drawBoolean(isConcurrent ? 2 * admissionPercent : 5)) {
        guards.put("concurrency", generateConcurrency(target));
      }
      if (choices.drawBoolean(admissionPercent)) {
        guards.put("breaker", generateBreaker());
      }
      if (choices.drawBoolean(12)) {
        guards.put("fault", generateFault());
      }
      if (!isInbound && choices.drawBoolean(60)) {
        guards.put("retry", "{ attempts=%d, backoff=2ms }".formatted(choices.drawInt(2, 3)));
      }
      if (hasTimeLimits && !isInbound && choices.drawBoolean(50)) {
        guards.put("timeout", generateDuration());
      }
      if (hasTimeLimits && choices.drawBoolean(isInbound ? 80 : target.isMethod() ? 20 : 0)) {
        guards.put("deadline", generateDuration());
      }
      // An inbound fallback applies only to rejected requests.
      boolean supportsFallback = isInbound ? guards.containsKey("limit") : !target.isJdbc();
      if (supportsFallback && choices.drawBoolean(target == Target.OUTBOUND ? 65 : 40)) {
        guards.put("fallback", generateFallback(target));
      }
    }
    return guards;
  }

  private String generateDuration() {
    return choices.drawInt(20, 70) + "ms";
  }

  private String generateLimit(Target target) {
    return choices.drawBoolean(70)
        ? choices.drawInt(1, target.isJdbc() ? 6 : 2) + "/h"
        : "{ rate=25/s, burst=1, wait=%s }".formatted(generateDuration());
  }

  private String generateConcurrency(Target target) {
    // A transaction that holds a row lock may call the method. An unbounded wait there deadlocks,
    // as it would on the application's own semaphore.
    String longWait = target.isMethod() ? "100ms" : "forever";
    return "{ max=%d, wait=%s }"
        .formatted(choices.drawInt(1, 2), choices.drawElement("0ms", "20ms", longWait, longWait));
  }

  private String generateBreaker() {
    String openFor = "open-for=" + choices.drawElement("30ms", "10s");
    return choices.drawBoolean(50)
        ? "{ consecutive-failures=%d, %s }".formatted(choices.drawInt(1, 2), openFor)
        : "{ min-calls=2, slow-call=10ms, %s }".formatted(openFor);
  }

  private String generateFault() {
    String effect = choices.drawBoolean(50) ? "error=true" : "delay=" + generateDuration();
    return "{ %s, share=30%%, until=\"2100-01-01T00:00:00Z\" }".formatted(effect);
  }

  private String generateFallback(Target target) {
    return switch (target) {
      case INBOUND -> "{ status=503, body=busy }";
      case OUTBOUND ->
          choices.drawElement(
              "{ body=accepted }",
              "{ body=accepted }",
              "{ status=503, body=busy }",
              "{ url=\"http://127.0.0.1:" + Rule.BACKUP_PORT + "\" }");
      case WORKFLOW -> generateMethodFallback(Outcome.WORKFLOW_FALLBACK, "getWorkflowFallback");
      case SERVICE_INTERFACE, SERVICE_CLASS ->
          generateMethodFallback(Outcome.SERVICE_FALLBACK, "getServiceFallback");
      case JDBC_STATEMENT, JDBC_CONNECT ->
          throw new IllegalArgumentException("target " + target + " has no fallback");
    };
  }

  private String generateMethodFallback(Outcome value, String methodName) {
    return choices.drawElement(
        "{ value=%s }".formatted(value),
        "{ value=%s }".formatted(value),
        "{ method=\"%s.%s\" }".formatted(Outcome.class.getName(), methodName),
        "{ throw=\"%s\" }".formatted(UnsupportedOperationException.class.getName()));
  }
}
