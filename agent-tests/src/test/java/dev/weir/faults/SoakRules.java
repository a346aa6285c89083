package dev.weir.faults;

import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * One rule per call scenario, named after it, with limits near its rate of 20 calls per second. No
 * rule combines a retry, a fallback or fault injection with another of these, so the app can
 * classify each call's result.
 */
final class SoakRules {
  private static final String RETRY = "timeout = 25ms, retry { attempts = 3, backoff = 2ms }\n";
  private static final String FAULT_INJECTION =
      "fault { delay = 5ms, error = true, share = 5%, until = \"2999-01-01T00:00:00Z\" }\n";
  private static final String BREAKER = "breaker { consecutive-failures = 2, open-for = 200ms }\n";
  private static final String STATIC_FALLBACK = "fallback { status = 200, body = spare }\n";
  private static final String KEY_SETTINGS = "per = header.X-Request-Id, max-keys = 100";

  private SoakRules() {}

  /**
   * Returns the rules file. Each {@code version} changes the limits, removes one rule and adds
   * another.
   */
  static String formatRules(int version, int redisPort) {
    String temporaryRuleSettings =
        "mode = observe, limit { rate = 5/s, shared = true }, breaker = on";
    return FaultTestHost.GLOBAL_SETTINGS
        + "discover = true\nredis { url = \"redis://127.0.0.1:%d\" }\nrules {\n"
            .formatted(redisPort)
        + Stream.of(CallScenario.values())
            .map(scenario -> scenario.formatRule(scenario.name(), formatGuards(scenario, version)))
            .collect(Collectors.joining())
        + List.of(CallScenario.values())
            .get(version % CallScenario.values().length)
            .formatRule("temporary" + version, temporaryRuleSettings)
        + "}";
  }

  static String formatGuards(CallScenario scenario, int version) {
    String rate = "rate = " + (16 + version % 5) + "/s";
    String fixedBulkhead = "concurrency = " + (2 + version % 2) + "\n";
    String queuingBulkhead = "concurrency { max = " + (1 + version % 2) + ", wait = 30ms }\n";
    String adaptiveBulkhead = "concurrency = auto\n";
    String sharedLimit = formatLimit(rate + ", shared = true");
    String leakyBucketLimit = formatLimit(rate + ", algorithm = leaky-bucket, wait = 100ms");
    return switch (scenario) {
      case METHOD ->
          RETRY
              + BREAKER
              + queuingBulkhead
              + formatLimit(rate + ", per = arg.0, max-keys = 100")
              + "deadline = 5s";
      case FUTURE ->
          "timeout = 25ms, fallback { value = spare }\n" + BREAKER + adaptiveBulkhead + sharedLimit;
      case STATEMENT -> RETRY + queuingBulkhead + formatLimit(rate + ", algorithm = fixed-window");
      case CONNECTION -> FAULT_INJECTION + fixedBulkhead + formatLimit(rate + ", warm-up = 2s");
      case JDK_SERVER ->
          FAULT_INJECTION + BREAKER + adaptiveBulkhead + sharedLimit + "deadline = 5s";
      case ASYNC_JDK_SERVER ->
          STATIC_FALLBACK + queuingBulkhead + formatLimit(rate + ", algorithm = sliding-window");
      case SERVLET ->
          fixedBulkhead + formatLimit(rate + ", shared = true, headers = true, " + KEY_SETTINGS);
      case ASYNC_SERVLET ->
          formatLimit("rate = 1/s, count = failures")
              + "concurrency { max = 1, "
              + KEY_SETTINGS
              + " }";
      case URL_CONNECTION -> RETRY + BREAKER + fixedBulkhead + leakyBucketLimit;
      case JDK_CLIENT ->
          "fallback { last-good = 1min }\n" + BREAKER + adaptiveBulkhead + formatLimit(rate);
      case ASYNC_JDK_CLIENT -> RETRY + BREAKER + queuingBulkhead + sharedLimit;
      case OKHTTP -> RETRY + adaptiveBulkhead + formatLimit(rate + ", burst = 3");
      case ASYNC_OKHTTP ->
          STATIC_FALLBACK + BREAKER + fixedBulkhead + formatLimit(rate + ", " + KEY_SETTINGS);
      case APACHE -> FAULT_INJECTION + BREAKER + queuingBulkhead + sharedLimit;
      case ASYNC_APACHE -> RETRY + fixedBulkhead + leakyBucketLimit;
    };
  }

  private static String formatLimit(String settings) {
    return "limit { " + settings + " }\n";
  }
}
