package dev.weir.config.reader;

import dev.weir.rule.AttributeKey;
import dev.weir.rule.TargetType;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Reads the keys of one file's conditions and {@code per} settings. */
final class KeyReader {
  private static final int MAX_ARGUMENT_INDEX = 254;

  private boolean skipsProxyCheck;

  KeyReader(boolean hasTrustedProxies) {
    this.skipsProxyCheck = hasTrustedProxies;
  }

  /**
   * Reads a key in one of {@code forms}, such as {@code header.NAME}. Returns null after reporting
   * a validation error.
   */
  @Nullable AttributeKey read(
      ConfigNode setting, String text, TargetType target, List<String> forms) {
    int dotIndex = text.indexOf('.');
    String prefix = KeySuggester.normalize(dotIndex < 0 ? text : text.substring(0, dotIndex));
    String name = dotIndex < 0 ? "" : NumberWithUnit.trim(text.substring(dotIndex + 1));
    String form = dotIndex < 0 ? prefix : prefix + (prefix.equals("arg") ? ".N" : ".NAME");
    if (!forms.contains(form) || (dotIndex >= 0 && name.isEmpty())) {
      // The text may contain a header's value by mistake, so the message does not quote it.
      setting.reportError(
          "is not a key that can be used here; " + KeySuggester.formatHint(form, forms));
      return null;
    }
    AttributeKey.Kind kind =
        form.equals("path.NAME")
            ? AttributeKey.Kind.SEGMENT
            : AttributeKey.Kind.valueOf(prefix.toUpperCase(Locale.ROOT));
    if (kind == AttributeKey.Kind.ARG) {
      return readArgumentKey(setting, name, target);
    }
    if ((kind == AttributeKey.Kind.HEADER || kind == AttributeKey.Kind.COOKIE)
        && !isHttpToken(name)) {
      setting.reportError(
          "this is not a " + prefix + "'s name; write the name alone, and several keys as [a, b]");
      return null;
    }
    if (kind == AttributeKey.Kind.IP && !skipsProxyCheck) {
      skipsProxyCheck = true;
      setting.reportError(
          "ip needs a top-level trusted-proxies; set it to your proxies, such as [10.0.0.0/8], or"
              + " to [] if clients connect directly");
    }
    return new AttributeKey(kind, name);
  }

  /** Returns whether {@code name} is a valid HTTP header or cookie name. */
  static boolean isHttpToken(String name) {
    for (int i = 0; i < name.length(); i++) {
      char c = name.charAt(i);
      if (c <= ' ' || c > '~' || "\"(),/:;<=>?@[\\]{}*".indexOf(c) >= 0) {
        return false;
      }
    }
    return !name.isEmpty();
  }

  private static @Nullable AttributeKey readArgumentKey(
      ConfigNode setting, String name, TargetType target) {
    int argumentIndex = NumberWithUnit.parseNonNegativeInt(name);
    if (!target.runsApplicationCode()) {
      setting.reportError("only method rules have arguments; use another key");
    } else if (argumentIndex < 0 || argumentIndex > MAX_ARGUMENT_INDEX) {
      setting.reportError("an argument is identified by its index; write arg.0 for the first");
    } else {
      return new AttributeKey(AttributeKey.Kind.ARG, Integer.toString(argumentIndex));
    }
    return null;
  }
}
