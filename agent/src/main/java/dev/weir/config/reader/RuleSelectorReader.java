package dev.weir.config.reader;

import dev.weir.rule.RuleSelector;
import dev.weir.rule.TargetType;
import dev.weir.rule.match.CallPattern;
import dev.weir.rule.match.GlobSet;
import dev.weir.rule.text.TextFormat;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads the settings that select a rule's calls. */
final class RuleSelectorReader {
  private enum JdbcOperationType {
    STATEMENT,
    CONNECT
  }

  private RuleSelectorReader() {}

  /** Returns the names of the settings, separated by spaces. */
  static String listSettingNames(List<? extends TargetType> targetTypes) {
    StringBuilder names = new StringBuilder();
    for (TargetType target : targetTypes) {
      names.append(target).append(' ');
    }
    return names.append("except sql on when unless").toString();
  }

  /** Returns null after a validation error that leaves the target unknown. */
  static @Nullable RuleSelector read(
      ConfigNode ruleNode,
      ConfigBlock rule,
      List<? extends TargetType> targetTypes,
      KeyReader keyReader) {
    int previousErrorCount = ruleNode.getErrorCount();
    TargetType target = null;
    List<CallPattern> patterns = Collections.emptyList();
    for (TargetType candidate : targetTypes) {
      ConfigNode setting = rule.getFullyResolved(candidate.toString());
      if (setting != null && target != null) {
        setting.reportError(
            "is a second target beside "
                + target
                + (candidate.runsApplicationCode() && target.isHttp()
                    ? "; an HTTP method goes in the pattern, as in \"POST /login\""
                    : "; give each target a rule of its own"));
      } else if (setting != null) {
        target = candidate;
        patterns = PatternReader.readCallPatterns(setting.getNonEmptyItems(), target);
      }
    }
    if (target == null) {
      if (ruleNode.getErrorCount() == previousErrorCount) {
        rule.reportMissing("has no target; add " + TextFormat.formatAlternatives(targetTypes));
      }
      return null;
    }
    boolean onConnect = false;
    GlobSet sql = null;
    if (target.executesSql()) {
      onConnect =
          rule.get("on") != null
              && rule.getEnum("on", JdbcOperationType.values(), JdbcOperationType.STATEMENT)
                  == JdbcOperationType.CONNECT;
      if (onConnect) {
        rule.rejectIfPresent("sql", "with on = connect; remove one of the two");
      } else {
        ConfigNode statements = rule.getFullyResolved("sql");
        sql = statements == null ? null : PatternReader.readSqlPatterns(statements);
      }
    } else {
      rule.rejectIfPresent("on", "on " + target + " rules; remove it, or use a jdbc target");
      rule.rejectIfPresent("sql", "on " + target + " rules; remove it, or use a jdbc target");
    }
    ConfigNode except = rule.getFullyResolved("except");
    ConfigNode when = rule.getFullyResolved("when");
    ConfigNode unless = rule.getFullyResolved("unless");
    return new RuleSelector(
        target,
        patterns,
        except == null
            ? Collections.emptyList()
            : PatternReader.readCallPatterns(except.getNonEmptyItems(), target),
        onConnect,
        sql,
        when == null ? null : new ConditionReader(target, keyReader).read(when),
        unless == null ? null : new ConditionReader(target, keyReader).read(unless));
  }
}
