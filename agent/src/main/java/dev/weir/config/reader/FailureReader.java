package dev.weir.config.reader;

import dev.weir.rule.FailureSpec;
import dev.weir.rule.TargetType;
import dev.weir.rule.match.GlobSet;
import dev.weir.rule.match.MethodPattern;
import java.util.BitSet;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** Reads a rule's {@code failure}. */
final class FailureReader {
  private static final BlockSchema SCHEMA = new BlockSchema("statuses exceptions headers ignore");
  private static final int MIN_STATUS = 100;
  private static final int MAX_STATUS = 599;

  private FailureReader() {}

  static FailureSpec read(ConfigNode setting, TargetType target) {
    ConfigBlock failure = SCHEMA.read(setting);
    BitSet statuses = null;
    Map<String, GlobSet> headers = new TreeMap<>();
    ConfigNode statusList = failure.get("statuses");
    ConfigNode headerBlock = failure.get("headers");
    if (!target.isHttp()) {
      failure.rejectIfPresent("statuses", "on " + target + " rules; use exceptions");
      failure.rejectIfPresent("headers", "on " + target + " rules; use exceptions");
    } else {
      if (statusList != null) {
        statuses = new BitSet();
        for (ConfigNode item : statusList.getItems()) {
          addStatuses(item, statuses);
        }
      }
      if (headerBlock != null) {
        addHeaders(headerBlock, headers);
      }
    }
    Set<String> exceptions = null;
    ConfigNode classes = failure.get("exceptions");
    if (classes != null) {
      exceptions = new TreeSet<>();
      for (ConfigNode item : classes.getItems()) {
        addClass(item, exceptions);
      }
    }
    BitSet ignoredStatuses = new BitSet();
    Set<String> ignoredExceptions = new TreeSet<>();
    ConfigNode ignore = failure.get("ignore");
    if (ignore != null) {
      addIgnored(ignore, target, ignoredStatuses, ignoredExceptions);
    }
    return new FailureSpec(statuses, exceptions, headers, ignoredStatuses, ignoredExceptions);
  }

  private static void addIgnored(
      ConfigNode ignore, TargetType target, BitSet statuses, Set<String> classes) {
    for (ConfigNode item : ignore.getItems()) {
      String text = item.getText();
      if (text == null) {
        continue;
      }
      if (text.isEmpty() || !Character.isDigit(text.charAt(0))) {
        addClass(item, classes);
      } else if (target.isHttp()) {
        addStatuses(item, statuses);
      } else {
        item.reportError(
            "a status does nothing on " + target + " rules; name an exception's class");
      }
    }
  }

  private static void addStatuses(ConfigNode item, BitSet statuses) {
    String text = item.getText();
    if (text == null) {
      return;
    }
    String range = NumberWithUnit.trim(text).toLowerCase(Locale.ROOT);
    if (range.length() == 3 && range.endsWith("xx")) {
      range = range.charAt(0) + "00-" + range.charAt(0) + "99";
    }
    int dashIndex = range.indexOf('-');
    int first =
        NumberWithUnit.parseNonNegativeInt(
            NumberWithUnit.trim(dashIndex < 0 ? range : range.substring(0, dashIndex)));
    int last =
        NumberWithUnit.parseNonNegativeInt(NumberWithUnit.trim(range.substring(dashIndex + 1)));
    if (first < MIN_STATUS || last < first || last > MAX_STATUS) {
      item.reportInvalidValue("a status; write 503, \"500-504\" or 5xx, and several as [a, b]");
    } else {
      statuses.set(first, last + 1);
    }
  }

  private static void addClass(ConfigNode item, Set<String> classes) {
    String name = readClassName(item);
    if (name != null) {
      classes.add(name);
    }
  }

  /** Returns null after reporting a validation error. */
  static @Nullable String readClassName(ConfigNode item) {
    String text = item.getText();
    if (text == null) {
      return null;
    }
    String name = NumberWithUnit.trim(text);
    if (name.indexOf('.') > 0 && MethodPattern.isValidName(name, ".")) {
      return name;
    }
    item.reportInvalidValue(
        "a class with its package; write it in full, as in java.io.IOException");
    return null;
  }

  private static void addHeaders(ConfigNode block, Map<String, GlobSet> headers) {
    if (!block.isBlock()) {
      block.reportError("must be a block; write headers { X-Error = \"*\" }");
    }
    for (ConfigNode header : block.getEntries()) {
      if (header.isAbsent()) {
        continue;
      }
      if (!KeyReader.isHttpToken(header.name)) {
        header.reportError("this is not a header's name; write the name alone, as in X-Error");
      } else if (headers.put(
              header.name.toLowerCase(Locale.ROOT), PatternReader.readValuePatterns(header))
          != null) {
        header.reportError("is written twice; keep one, with a list of values");
      }
    }
  }
}
