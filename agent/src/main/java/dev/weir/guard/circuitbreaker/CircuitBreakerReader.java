package dev.weir.guard.circuitbreaker;

import dev.weir.config.reader.BlockSchema;
import dev.weir.config.reader.ConfigBlock;
import dev.weir.config.reader.ConfigNode;
import dev.weir.config.reader.PartitionReader;
import dev.weir.config.reader.QuantityParser;
import dev.weir.guard.circuitbreaker.CircuitBreakerSpec.ForcedState;
import dev.weir.guard.circuitbreaker.CircuitBreakerSpec.Thresholds;
import dev.weir.rule.AttributeKey;
import dev.weir.rule.TargetType;
import dev.weir.rule.text.TextFormat;
import java.util.Collections;
import java.util.List;

/** Reads a rule's {@code breaker}. */
final class CircuitBreakerReader {
  private static final BlockSchema SCHEMA =
      new BlockSchema(
          "failure-rate min-calls window consecutive-failures slow-call slow-rate open-for"
              + " max-open-for probes per max-keys force");
  private static final long SECOND_NANOS = 1_000_000_000L;
  private static final int MAX_CALLS = 1_000_000;

  private CircuitBreakerReader() {}

  static CircuitBreakerSpec read(ConfigNode setting, PartitionReader partitionReader) {
    if (!setting.isBlock() && !setting.isOn()) {
      setting.reportInvalidValue(
          "a breaker; write on, off, or a block such as { consecutive-failures = 5 }");
    }
    ConfigBlock breaker = SCHEMA.read(setting, setting.getEntries());
    long openForNanos = breaker.getDurationNanos("open-for", SECOND_NANOS);
    long maxOpenForNanos =
        breaker.getDurationNanos("max-open-for", Math.max(30 * SECOND_NANOS, openForNanos));
    ConfigNode maxOpenForSetting = breaker.get("max-open-for");
    if (maxOpenForSetting != null && maxOpenForNanos < openForNanos) {
      maxOpenForSetting.reportError(
          "is less than open-for, "
              + TextFormat.formatDuration(openForNanos)
              + "; raise it, or lower that");
    }
    TargetType target = partitionReader.target;
    List<AttributeKey> defaultKeys =
        target.isClient() ? Collections.singletonList(AttributeKey.HOST) : Collections.emptyList();
    return new CircuitBreakerSpec(
        readThresholds(breaker, target),
        openForNanos,
        maxOpenForNanos,
        (int) breaker.getCount("probes", 1, MAX_CALLS, 3),
        partitionReader.read(breaker, defaultKeys, Collections.emptyMap()),
        breaker.getEnum("force", ForcedState.values(), ForcedState.NONE));
  }

  private static Thresholds readThresholds(ConfigBlock breaker, TargetType target) {
    ConfigNode consecutiveSetting = breaker.get("consecutive-failures");
    boolean usesConsecutiveDefault = consecutiveSetting == null && !target.isServer();
    long consecutiveFailures = usesConsecutiveDefault ? Thresholds.DEFAULT_CONSECUTIVE_FAILURES : 0;
    if (consecutiveSetting != null && !consecutiveSetting.isOff()) {
      consecutiveFailures = QuantityParser.parseCount(consecutiveSetting, 1, MAX_CALLS, 1);
    }
    long slowCallNanos = breaker.getDurationNanosOrZero("slow-call");
    if (slowCallNanos == 0) {
      breaker.rejectIfPresent(
          "slow-rate", "without slow-call; add one, such as slow-call = 2s, or remove it");
    }
    return new Thresholds(
        breaker.getPercentage("failure-rate", 0.5),
        (int) breaker.getCount("min-calls", 1, MAX_CALLS, 20),
        breaker.getDurationNanos("window", 10 * SECOND_NANOS),
        (int) consecutiveFailures,
        usesConsecutiveDefault ? Thresholds.DEFAULT_CONSECUTIVE_SPAN_NANOS : 0,
        slowCallNanos,
        breaker.getPercentage("slow-rate", 0.5));
  }
}
