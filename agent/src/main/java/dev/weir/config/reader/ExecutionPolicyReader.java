package dev.weir.config.reader;

import dev.weir.rule.ExecutionPolicySpec;
import dev.weir.rule.FaultInjectionSpec;
import dev.weir.rule.RetrySpec;
import dev.weir.rule.RuleSelector;
import dev.weir.rule.TargetType;
import dev.weir.rule.text.TextFormat;
import java.time.OffsetDateTime;
import java.time.format.DateTimeParseException;
import org.jspecify.annotations.Nullable;

/** Reads the settings that control how an admitted call is executed. */
final class ExecutionPolicyReader {
  static final String SETTING_NAMES =
      "timeout deadline send-deadline retry fallback fault read-only after-write";

  private static final BlockSchema RETRY_SCHEMA =
      new BlockSchema("attempts backoff max-backoff budget idempotent");
  private static final BlockSchema FAULT_SCHEMA = new BlockSchema("delay error share until");
  private static final long MILLISECOND_NANOS = 1_000_000L;
  private static final int DEFAULT_ATTEMPTS = 3;
  private static final int MAX_ATTEMPTS = 100;
  private static final int MAX_YEAR = 9999;
  private static final String EXAMPLE_TIMESTAMP = "\"2030-03-01T12:00:00Z\"";

  /** The values of {@code after-write}. */
  private enum AfterWrite {
    ALLOW,
    ENFORCE
  }

  private ExecutionPolicyReader() {}

  /** {@code hasAdmissionGuard} is whether the rule has a guard that can reject calls. */
  static ExecutionPolicySpec read(
      ConfigBlock rule,
      RuleSelector selector,
      boolean hasAdmissionGuard,
      boolean hasDeadlineHeader) {
    TargetType target = selector.target;
    if (target.isServer()) {
      rule.rejectIfPresent(
          "timeout", "on " + target + " rules; use deadline, which bounds the request's calls");
      rule.rejectIfPresent(
          "retry", "on " + target + " rules; put it on a rule for the calls that a request makes");
      if (!hasAdmissionGuard && rule.isSet("fallback")) {
        rule.rejectIfPresent(
            "fallback", "on an inbound rule that never rejects; add limit, concurrency or breaker");
      }
    } else if (target.isClient()) {
      rule.rejectIfPresent(
          "deadline",
          "on " + target + " rules; use timeout, or put it on an inbound or method rule");
    }
    boolean sendsDeadline = rule.getBoolean("send-deadline");
    if (!target.propagatesDeadline()) {
      rule.rejectIfPresent("send-deadline", "on " + target + " rules; put it on an outbound rule");
    } else if (sendsDeadline && !hasDeadlineHeader) {
      rule.rejectIfPresent(
          "send-deadline",
          "without a top-level deadline-header; add one, such as deadline-header = X-Deadline-Ms");
    }
    ConfigNode retry = rule.get("retry");
    ConfigNode fallback = rule.get("fallback");
    ConfigNode fault = rule.get("fault");
    long timeoutNanos = rule.getDurationNanosOrZero("timeout");
    long deadlineNanos = rule.getDurationNanosOrZero("deadline");
    boolean isSuspendedAfterWrite =
        target.executesSql()
            ? hasAdmissionGuard
            : rule.get("deadline") != null
                || (target.runsApplicationCode() && rule.get("timeout") != null);
    if (!isSuspendedAfterWrite) {
      rule.rejectIfPresent(
          "after-write",
          "without a deadline, a method's timeout, or a jdbc rule's limit, concurrency or breaker;"
              + " remove it");
    }
    if (selector.onConnect) {
      rule.rejectIfPresent("read-only", "with on = connect; put it on a rule for statements");
    }
    return new ExecutionPolicySpec(
        timeoutNanos,
        deadlineNanos,
        sendsDeadline,
        retry == null || retry.isOff() || target.isServer() ? null : readRetry(retry, target),
        fallback == null || fallback.isOff() ? null : FallbackReader.read(fallback, selector),
        fault == null || fault.isOff() ? null : readFaultInjection(fault),
        rule.getBoolean("read-only"),
        rule.getEnum("after-write", AfterWrite.values(), AfterWrite.ALLOW) == AfterWrite.ENFORCE);
  }

  private static RetrySpec readRetry(ConfigNode setting, TargetType target) {
    ConfigBlock retry =
        setting.isOn()
            ? RETRY_SCHEMA.read(setting, setting.getEntries())
            : ConfigBlock.readBlockOrShorthand(setting, RETRY_SCHEMA, "attempts");
    if (target.executesSql()) {
      retry.rejectIfPresent("idempotent", "on " + target + " rules; remove it");
    }
    ConfigNode backoffSetting = retry.get("backoff");
    long backoffNanos =
        backoffSetting == null
            ? 50 * MILLISECOND_NANOS
            : QuantityParser.parseDurationNanos(backoffSetting, true, 0);
    long maxBackoffNanos =
        retry.getDurationNanos("max-backoff", Math.max(1000 * MILLISECOND_NANOS, backoffNanos));
    ConfigNode maxBackoffSetting = retry.get("max-backoff");
    if (backoffSetting == null) {
      backoffNanos = Math.min(backoffNanos, maxBackoffNanos);
    } else if (maxBackoffSetting != null && maxBackoffNanos < backoffNanos) {
      maxBackoffSetting.reportError(
          "is less than backoff, "
              + TextFormat.formatDuration(backoffNanos)
              + "; raise it, or lower that");
    }
    return new RetrySpec(
        readMaxAttempts(retry.get("attempts")),
        backoffNanos,
        maxBackoffNanos,
        retry.getPercentage("budget", 0.2),
        retry.getBoolean("idempotent"));
  }

  private static int readMaxAttempts(@Nullable ConfigNode attempts) {
    if (attempts == null) {
      return DEFAULT_ATTEMPTS;
    }
    if (attempts.equalsKeyword("1")) {
      attempts.reportError("counts the first attempt too; write 2 for one retry, or retry = off");
      return DEFAULT_ATTEMPTS;
    }
    return (int) QuantityParser.parseCount(attempts, 2, MAX_ATTEMPTS, DEFAULT_ATTEMPTS);
  }

  private static FaultInjectionSpec readFaultInjection(ConfigNode setting) {
    ConfigBlock fault = FAULT_SCHEMA.read(setting);
    int previousErrorCount = setting.getErrorCount();
    long delayNanos = fault.getDurationNanosOrZero("delay");
    boolean injectsError = fault.getBoolean("error");
    if (delayNanos == 0 && !injectsError && setting.getErrorCount() == previousErrorCount) {
      fault.reportMissing("does nothing; add a delay, such as delay = 200ms, or error = true");
    }
    ConfigNode until = fault.getRequired("until", EXAMPLE_TIMESTAMP);
    return new FaultInjectionSpec(
        delayNanos,
        injectsError,
        fault.getPercentage("share", 1),
        until == null ? 0 : readEpochMillis(until));
  }

  private static long readEpochMillis(ConfigNode until) {
    String text = until.getText();
    if (text == null) {
      return 0;
    }
    try {
      OffsetDateTime time = OffsetDateTime.parse(NumberWithUnit.trim(text));
      if (time.getYear() > 0 && time.getYear() <= MAX_YEAR) {
        return time.toInstant().toEpochMilli();
      }
    } catch (DateTimeParseException e) {
      // The exception's message has only character indexes and no hint, so the error below replaces
      // it.
    }
    until.reportInvalidValue(
        "a time with its zone; write it in quotes, as in " + EXAMPLE_TIMESTAMP);
    return 0;
  }
}
