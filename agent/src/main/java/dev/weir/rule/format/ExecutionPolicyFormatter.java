package dev.weir.rule.format;

import dev.weir.rule.ExecutionPolicySpec;
import dev.weir.rule.FallbackSpec;
import dev.weir.rule.FaultInjectionSpec;
import dev.weir.rule.RetrySpec;
import dev.weir.rule.StaticResponse;
import dev.weir.rule.TargetType;
import dev.weir.rule.text.HoconWriter;
import dev.weir.rule.text.TextFormat;
import java.nio.charset.StandardCharsets;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;

/** Formats the settings of an {@link ExecutionPolicySpec} for {@link RuleFormatter}. */
final class ExecutionPolicyFormatter {
  private final GuardFormatter guardFormatter;

  ExecutionPolicyFormatter(GuardFormatter guardFormatter) {
    this.guardFormatter = guardFormatter;
  }

  List<String> formatPolicy(ExecutionPolicySpec executionPolicy, TargetType target) {
    List<String> settings = new ArrayList<>();
    if (executionPolicy.timeoutNanos > 0) {
      settings.add("timeout = " + TextFormat.formatDuration(executionPolicy.timeoutNanos));
    }
    if (executionPolicy.deadlineNanos > 0) {
      settings.add("deadline = " + TextFormat.formatDuration(executionPolicy.deadlineNanos));
    }
    if (executionPolicy.sendsDeadline) {
      settings.add("send-deadline = true");
    }
    if (executionPolicy.retry != null) {
      settings.add(
          HoconWriter.formatMultiline("retry {", formatRetry(executionPolicy.retry, target), "}"));
    }
    if (executionPolicy.fallback != null) {
      settings.add(
          HoconWriter.formatMultiline("fallback {", formatFallback(executionPolicy.fallback), "}"));
    }
    if (executionPolicy.faultInjection != null) {
      settings.add(
          HoconWriter.formatMultiline(
              "fault {", formatFaultInjection(executionPolicy.faultInjection), "}"));
    }
    if (executionPolicy.isReadOnly) {
      settings.add("read-only = true");
    }
    if (executionPolicy.enforcesAfterWrite) {
      settings.add("after-write = enforce");
    }
    return settings;
  }

  List<String> formatRetry(RetrySpec retry, TargetType target) {
    List<String> settings = new ArrayList<>();
    settings.add("attempts = " + retry.maxAttempts);
    settings.add("backoff = " + TextFormat.formatDuration(retry.backoffNanos));
    settings.add("max-backoff = " + TextFormat.formatDuration(retry.maxBackoffNanos));
    settings.add("budget = " + GuardFormatter.formatPercentage(retry.budgetRatio));
    if (!target.executesSql()) {
      settings.add("idempotent = " + retry.idempotent);
    }
    return settings;
  }

  List<String> formatFaultInjection(FaultInjectionSpec faultInjection) {
    List<String> settings = new ArrayList<>();
    settings.add("delay = " + TextFormat.formatDuration(faultInjection.delayNanos));
    settings.add("error = " + faultInjection.injectsError);
    settings.add("share = " + GuardFormatter.formatPercentage(faultInjection.probability));
    settings.add(
        "until = "
            + HoconWriter.quote(Instant.ofEpochMilli(faultInjection.untilEpochMillis).toString()));
    return settings;
  }

  List<String> formatFallback(FallbackSpec fallback) {
    List<String> settings =
        fallback instanceof FallbackSpec.Response
            ? formatResponse(((FallbackSpec.Response) fallback).response)
            : new ArrayList<>(Collections.singletonList(formatSingleSetting(fallback)));
    if (fallback.appliesToWrites) {
      settings.add("on-writes = true");
    }
    return settings;
  }

  private List<String> formatResponse(StaticResponse response) {
    List<String> settings = new ArrayList<>();
    settings.add("status = " + response.status);
    if (response.body.length > 0) {
      settings.add(
          "body = " + HoconWriter.quote(new String(response.body, StandardCharsets.UTF_8)));
    }
    for (Map.Entry<String, List<String>> header : response.headers.entrySet()) {
      String values = guardFormatter.formatHeaderValues(header.getKey(), header.getValue());
      settings.add("headers." + HoconWriter.formatKey(header.getKey()) + " = " + values);
    }
    return settings;
  }

  private static String formatSingleSetting(FallbackSpec fallback) {
    if (fallback instanceof FallbackSpec.AlternateUrl) {
      return "url = " + HoconWriter.quote(((FallbackSpec.AlternateUrl) fallback).origin.toString());
    }
    if (fallback instanceof FallbackSpec.CachedResponse) {
      return "last-good = "
          + TextFormat.formatDuration(((FallbackSpec.CachedResponse) fallback).maxAgeNanos);
    }
    if (fallback instanceof FallbackSpec.Method) {
      FallbackSpec.Method method = (FallbackSpec.Method) fallback;
      return "method = " + HoconWriter.quote(method.className + "." + method.methodName);
    }
    if (fallback instanceof FallbackSpec.Throw) {
      return "throw = " + HoconWriter.quote(((FallbackSpec.Throw) fallback).className);
    }
    FallbackSpec.Value value = (FallbackSpec.Value) fallback;
    return "value = "
        + (value.text != null
            ? HoconWriter.quote(value.text)
            : value.isEmptyCollection ? "[]" : "null");
  }
}
