package dev.weir.config.reader;

import dev.weir.rule.RuleSelector;
import dev.weir.rule.TargetType;
import dev.weir.rule.match.CallMatcher;
import dev.weir.rule.match.CallPattern;
import dev.weir.rule.match.GlobSet;
import dev.weir.rule.match.HttpPattern;
import dev.weir.rule.match.HttpPatterns;
import dev.weir.rule.match.IpRange;
import dev.weir.rule.match.SqlNormalizer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * Reads lists of patterns, reporting and omitting invalid ones. No error message quotes a secret.
 */
public final class PatternReader {
  private PatternReader() {}

  static List<CallPattern> readCallPatterns(List<ConfigNode> items, TargetType target) {
    return readPatterns(items, target);
  }

  /** Reads the request paths of {@code exempt} or of a condition, which belong to no target. */
  static HttpPatterns readInboundPatterns(List<ConfigNode> items) {
    return new HttpPatterns(readPatterns(items, null));
  }

  private static List<CallPattern> readPatterns(
      List<ConfigNode> items, @Nullable TargetType target) {
    List<CallPattern> patterns = new ArrayList<>(items.size());
    for (ConfigNode item : items) {
      String text = item.getText();
      try {
        if (text != null) {
          String pattern = NumberWithUnit.trim(text);
          patterns.add(
              target == null ? HttpPattern.parseInbound(pattern) : target.parsePattern(pattern));
        }
      } catch (IllegalArgumentException e) {
        item.reportError(e);
      }
    }
    return patterns;
  }

  static List<IpRange> readIpRanges(List<ConfigNode> items) {
    List<IpRange> ranges = new ArrayList<>(items.size());
    for (ConfigNode item : items) {
      String text = item.getText();
      try {
        if (text != null) {
          ranges.add(new IpRange(NumberWithUnit.trim(text)));
        }
      } catch (IllegalArgumentException e) {
        item.reportError(e);
      }
    }
    return ranges;
  }

  static GlobSet readValuePatterns(ConfigNode setting) {
    return readGlobs(setting, setting.getNonEmptyItems(), false);
  }

  static GlobSet readSqlPatterns(ConfigNode setting) {
    return readSqlPatterns(setting, setting.getNonEmptyItems());
  }

  /** Reads {@code items}, a subset of the items of {@code setting}. */
  static GlobSet readSqlPatterns(ConfigNode setting, List<ConfigNode> items) {
    return readGlobs(setting, items, true);
  }

  private static GlobSet readGlobs(ConfigNode setting, List<ConfigNode> items, boolean isSql) {
    List<String> texts = new ArrayList<>();
    for (ConfigNode item : items) {
      String text = item.getText();
      if (text != null) {
        texts.add(text);
      }
    }
    try {
      return isSql ? SqlNormalizer.compilePatterns(texts) : new GlobSet(texts);
    } catch (IllegalArgumentException e) {
      setting.reportError(e);
      return new GlobSet(Collections.emptyList());
    }
  }

  /** On a rule for statements, an item that is not a JDBC URL is an SQL pattern. */
  public static CallMatcher readCallMatcher(@Nullable ConfigNode setting, RuleSelector selector) {
    if (setting == null) {
      return CallMatcher.NONE;
    }
    List<ConfigNode> patterns = new ArrayList<>();
    List<ConfigNode> statements = new ArrayList<>();
    for (ConfigNode item : setting.getNonEmptyItems()) {
      String text = item.getText();
      if (text != null) {
        boolean isStatement =
            selector.target.executesSql()
                && !selector.onConnect
                && !NumberWithUnit.trim(text).toLowerCase(Locale.ROOT).startsWith("jdbc:");
        (isStatement ? statements : patterns).add(item);
      }
    }
    return new CallMatcher(
        readCallPatterns(patterns, selector.target),
        statements.isEmpty() ? null : readSqlPatterns(setting, statements));
  }
}
