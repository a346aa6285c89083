package dev.weir.rule;

import dev.weir.rule.match.HttpPatterns;
import dev.weir.rule.match.IpRange;
import dev.weir.rule.settings.MonitoringSpec;
import dev.weir.rule.settings.RedisSpec;
import dev.weir.rule.settings.RemoteSpec;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The content of a valid rules file. */
public final class RuleSet {
  public static final RuleSet EMPTY =
      new RuleSet(
          EnforcementMode.ENFORCE,
          Collections.emptyList(),
          HttpPatterns.NONE,
          null,
          MonitoringSpec.DEFAULT,
          null,
          null,
          Collections.emptyList());

  public final EnforcementMode mode;
  public final List<IpRange> trustedProxies;
  public final HttpPatterns exempt;

  /** The header that carries the caller's remaining time in milliseconds. */
  public final @Nullable String deadlineHeader;

  public final MonitoringSpec monitoring;
  public final @Nullable RemoteSpec remote;

  /** Null if the file does not set it. */
  public final @Nullable RedisSpec redis;

  /** Sorted by name. */
  public final List<Rule> rules;

  public RuleSet(
      EnforcementMode mode,
      List<IpRange> trustedProxies,
      HttpPatterns exempt,
      @Nullable String deadlineHeader,
      MonitoringSpec monitoring,
      @Nullable RemoteSpec remote,
      @Nullable RedisSpec redis,
      List<Rule> rules) {
    this.mode = mode;
    this.trustedProxies = trustedProxies;
    this.exempt = exempt;
    this.deadlineHeader = deadlineHeader;
    this.monitoring = monitoring;
    this.remote = remote;
    this.redis = redis;
    this.rules = rules;
  }

  public RuleSet withRules(List<Rule> newRules) {
    return new RuleSet(
        mode, trustedProxies, exempt, deadlineHeader, monitoring, remote, redis, newRules);
  }

  /**
   * Returns the file's {@code redis} settings. Without them, returns the defaults if a limit is
   * shared, or else null.
   */
  public @Nullable RedisSpec getEffectiveRedis() {
    if (redis != null) {
      return redis;
    }
    for (Rule rule : rules) {
      for (GuardSpec guard : rule.guards) {
        if (guard.isShared()) {
          return RedisSpec.DEFAULT;
        }
      }
    }
    return null;
  }

  /** Returns whether discovery records calls, which it does not with {@code mode = off}. */
  public boolean isDiscovering() {
    return monitoring.isDiscoveryEnabled && mode != EnforcementMode.OFF;
  }

  public EnforcementMode getEffectiveMode(Rule rule) {
    return rule.mode.capAt(mode);
  }
}
