package dev.weir.config.reader;

import dev.weir.config.hocon.ParserLimits;
import dev.weir.rule.EnforcementMode;
import dev.weir.rule.FallbackSpec;
import dev.weir.rule.Rule;
import dev.weir.rule.RuleSet;
import dev.weir.rule.TargetType;
import dev.weir.rule.match.HttpPatterns;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Reads the top level of a rules file. */
public final class RuleSetReader {
  private static final BlockSchema SCHEMA =
      new BlockSchema(
          "rules mode trusted-proxies exempt deadline-header log admin alerts remote discover redis");

  private static final String NO_RULES_MESSAGE =
      "there is no rules block; add one, or rules {} for no rules";

  private final RuleReader ruleReader;

  public RuleSetReader(
      List<? extends TargetType> targetTypes, List<? extends GuardReader> guardTypes) {
    ruleReader = new RuleReader(targetTypes, guardTypes);
  }

  private List<ConfigNode> listTopLevelSettings(ConfigNode root) {
    List<ConfigNode> entries = new ArrayList<>();
    for (ConfigNode entry : root.getEntries()) {
      boolean isKnown = SCHEMA.hasKey(entry.name);
      if (!isKnown && entry.isReferenced()) {
        // A definition that only substitutions use.
        continue;
      }
      if (!isKnown && ruleReader.looksLikeRule(entry)) {
        entry.reportError(
            "is a rule outside rules { }; move it inside, or look for a stray } above");
      } else {
        entries.add(entry);
      }
    }
    return entries;
  }

  public RuleSet read(ConfigNode root) {
    ConfigBlock file = SCHEMA.read(root, listTopLevelSettings(root));
    ConfigNode proxies = file.get("trusted-proxies");
    ConfigNode exempt = file.getFullyResolved("exempt");
    ConfigNode header = file.get("deadline-header");
    ConfigNode redis = file.get("redis");
    ConfigNode rules = file.get("rules");
    ConfigNode remote = file.isSet("remote") ? file.get("remote") : null;
    if (rules == null && remote == null && !file.isSet("discover")) {
      file.reportMissing(NO_RULES_MESSAGE);
    }
    return new RuleSet(
        file.getEnum("mode", EnforcementMode.values(), EnforcementMode.ENFORCE),
        proxies == null ? Collections.emptyList() : PatternReader.readIpRanges(proxies.getItems()),
        exempt == null ? HttpPatterns.NONE : PatternReader.readInboundPatterns(exempt.getItems()),
        header == null ? null : readHeaderName(header),
        MonitoringReader.read(file),
        remote == null ? null : RemoteReader.read(remote, proxies != null),
        redis == null ? null : RedisReader.read(redis),
        rules == null
            ? Collections.emptyList()
            : readRules(rules, proxies != null, header != null, true));
  }

  /**
   * Reads the rules of a remote source, with the top-level settings of {@code localRules}.
   *
   * @param isTrusted whether the rules may use a method's fallback and {@code fallback.url}
   */
  public RuleSet readRemote(ConfigNode root, RuleSet localRules, boolean isTrusted) {
    List<ConfigNode> entries = new ArrayList<>();
    for (ConfigNode entry : listTopLevelSettings(root)) {
      if (SCHEMA.hasKey(entry.name) && !KeySuggester.normalize(entry.name).equals("rules")) {
        entry.reportError(
            "cannot come from a remote source, which gives only rules; set it in the file");
      } else {
        entries.add(entry);
      }
    }
    ConfigBlock remoteBlock = new BlockSchema("rules").read(root, entries);
    ConfigNode rules = remoteBlock.get("rules");
    if (rules == null) {
      remoteBlock.reportMissing(NO_RULES_MESSAGE);
      return localRules;
    }
    boolean hasTrustedProxies = localRules.remote != null && localRules.remote.hasTrustedProxies;
    return localRules.withRules(
        readRules(rules, hasTrustedProxies, localRules.deadlineHeader != null, isTrusted));
  }

  private static @Nullable String readHeaderName(ConfigNode setting) {
    String name = setting.getText();
    if (name != null
        && (!KeyReader.isHttpToken(name)
            || ResponseReader.isFramingHeader(name)
            || setting.isOn()
            || setting.isOff())) {
      setting.reportInvalidValue(
          "a name for the header; write one such as X-Deadline-Ms, or remove it");
    }
    return name;
  }

  private List<Rule> readRules(
      ConfigNode block, boolean hasTrustedProxies, boolean hasDeadlineHeader, boolean isTrusted) {
    if (!block.isBlock()) {
      block.reportError("must be a block of named rules; write rules { name { ... } }");
    }
    List<ConfigNode> entries = block.getEntries();
    if (entries.size() > ParserLimits.MAX_RULES) {
      block.reportError("there are more than " + ParserLimits.MAX_RULES + " rules; remove some");
      return Collections.emptyList();
    }
    Map<String, Rule> rulesByName = new TreeMap<>();
    KeyReader keyReader = new KeyReader(hasTrustedProxies);
    for (ConfigNode entry : entries) {
      Rule rule = entry.isAbsent() ? null : ruleReader.read(entry, keyReader, hasDeadlineHeader);
      if (rule != null) {
        if (!isTrusted) {
          rejectPrivilegedFallback(entry, rule);
        }
        rulesByName.put(rule.name, rule);
      }
    }
    return Collections.unmodifiableList(new ArrayList<>(rulesByName.values()));
  }

  /** Reports a fallback with which an attacker on the network could run code or read requests. */
  private static void rejectPrivilegedFallback(ConfigNode setting, Rule rule) {
    FallbackSpec fallback = rule.executionPolicy.fallback;
    boolean isUrl = fallback instanceof FallbackSpec.AlternateUrl;
    if (fallback == null || (!isUrl && !rule.selector.target.runsApplicationCode())) {
      return;
    }
    ConfigNode fallbackSetting = setting;
    for (ConfigNode entry : setting.getEntries()) {
      if (KeySuggester.normalize(entry.name).equals("fallback")) {
        fallbackSetting = entry;
      }
    }
    fallbackSetting.reportError(
        "rules fetched without TLS may not use "
            + (isUrl ? "fallback.url" : "a method's fallback")
            + ", because anyone on the network path can change them; use an https:// or etcds://"
            + " URL, or set remote.allow-insecure = true in the local file");
  }
}
