package dev.weir.config.reader;

import dev.weir.config.hocon.ParserLimits;
import dev.weir.rule.FallbackForm;
import dev.weir.rule.FallbackSpec;
import dev.weir.rule.RuleSelector;
import dev.weir.rule.TargetType;
import dev.weir.rule.match.CallPattern;
import dev.weir.rule.match.HttpPattern;
import dev.weir.rule.match.MethodPattern;
import dev.weir.rule.text.TextFormat;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Reads a rule's {@code fallback}. */
final class FallbackReader {
  private static final BlockSchema SCHEMA =
      new BlockSchema(
          "status body content-type headers url last-good value method throw on-writes");
  private static final int MAX_PORT = 65535;

  private FallbackReader() {}

  /** Returns null after reporting a validation error. */
  static @Nullable FallbackSpec read(ConfigNode setting, RuleSelector selector) {
    TargetType target = selector.target;
    if (target.getFallbackForms().isEmpty()) {
      setting.reportError(target.describeUnsupportedFallback());
      return null;
    }
    if (!setting.isBlock()) {
      setting.reportError("must be a block; write " + getExampleForms(target));
      return null;
    }
    ConfigBlock fallback = SCHEMA.read(setting);
    int previousErrorCount = setting.getErrorCount();
    ConfigNode firstFormSetting = null;
    FallbackSpec spec = null;
    for (FallbackForm form : FallbackForm.values()) {
      ConfigNode formSetting = findSetting(form, fallback);
      if (formSetting == null) {
        continue;
      }
      if (!target.getFallbackForms().contains(form)) {
        formSetting.reportError(
            "does nothing on " + target + " rules; write " + getExampleForms(target));
      } else if (firstFormSetting != null) {
        formSetting.reportError(
            "is a second fallback beside " + firstFormSetting.name + "; keep one of the two");
      } else {
        firstFormSetting = formSetting;
        spec = readForm(form, formSetting, fallback, selector);
      }
    }
    if (firstFormSetting == null && setting.getErrorCount() == previousErrorCount) {
      fallback.reportMissing("is empty; write " + getExampleForms(target));
    }
    if (spec != null && fallback.isSet("on-writes")) {
      checkOnWrites(spec, fallback);
    }
    return spec;
  }

  private static void checkOnWrites(FallbackSpec spec, ConfigBlock fallback) {
    if (spec.reportsFailure()) {
      fallback.rejectIfPresent(
          "on-writes", "in a fallback that reports failure, which covers writes; remove it");
    } else if (spec instanceof FallbackSpec.AlternateUrl
        || spec instanceof FallbackSpec.CachedResponse) {
      fallback.rejectIfPresent("on-writes", "with url or last-good; remove it");
    }
  }

  /** Returns the first setting of {@code form} that {@code fallback} has, or null. */
  private static @Nullable ConfigNode findSetting(FallbackForm form, ConfigBlock fallback) {
    for (String name : form.settingNames.split(" ", -1)) {
      ConfigNode setting =
          form == FallbackForm.VALUE ? fallback.getIncludingNull(name) : fallback.get(name);
      if (setting != null) {
        return setting;
      }
    }
    return null;
  }

  private static String getExampleForms(TargetType target) {
    List<String> examples = new ArrayList<>();
    for (FallbackForm form : target.getFallbackForms()) {
      examples.add(form.example);
    }
    return TextFormat.formatAlternatives(examples);
  }

  private static @Nullable FallbackSpec readForm(
      FallbackForm form, ConfigNode formSetting, ConfigBlock fallback, RuleSelector selector) {
    boolean appliesToWrites = fallback.getBoolean("on-writes");
    switch (form) {
      case RESPONSE:
        return new FallbackSpec.Response(ResponseReader.read(fallback), appliesToWrites);
      case URL:
        return readAlternateUrl(formSetting, selector);
      case LAST_GOOD:
        return readCachedResponse(formSetting, selector);
      case VALUE:
        return readValue(formSetting, appliesToWrites);
      case METHOD:
        return readMethod(formSetting, appliesToWrites);
      default:
        String exceptionClassName = FailureReader.readClassName(formSetting);
        return exceptionClassName == null ? null : new FallbackSpec.Throw(exceptionClassName);
    }
  }

  /** The URL may contain a password, so no error message quotes it. */
  private static @Nullable FallbackSpec readAlternateUrl(
      ConfigNode setting, RuleSelector selector) {
    String text = setting.getText();
    if (text == null) {
      return null;
    }
    URI url = parseHttpUrl(NumberWithUnit.trim(text).toLowerCase(Locale.ROOT));
    if (url == null) {
      setting.reportError("is not an http or https URL; write one such as \"http://backup:8080\"");
    } else if (url.getRawUserInfo() != null) {
      setting.reportError(
          "takes no user or password, since the request keeps its own; remove them");
    } else if (url.getRawPath().length() > 1
        || url.getRawQuery() != null
        || url.getRawFragment() != null) {
      setting.reportError(
          "takes no path or query, since the request keeps its own; end it after the host or port");
    } else if (url.getScheme().equals("http")
        && selector.patterns.stream()
            .anyMatch(pattern -> ((HttpPattern) pattern).requiresHttps())) {
      setting.reportError(
          "would send the credentials and body of an https request without TLS; use an https URL");
    } else {
      String port = url.getPort() < 0 ? "" : ":" + url.getPort();
      return new FallbackSpec.AlternateUrl(
          URI.create(url.getScheme() + "://" + url.getHost() + port));
    }
    return null;
  }

  static @Nullable URI parseHttpUrl(String text) {
    try {
      URI url = new URI(text);
      boolean isHttp = "http".equals(url.getScheme()) || "https".equals(url.getScheme());
      return isHttp && url.getHost() != null && url.getPort() != 0 && url.getPort() <= MAX_PORT
          ? url
          : null;
    } catch (URISyntaxException e) {
      return null;
    }
  }

  private static FallbackSpec readCachedResponse(ConfigNode setting, RuleSelector selector) {
    boolean matchesGet = selector.patterns.isEmpty();
    for (CallPattern pattern : selector.patterns) {
      matchesGet |= ((HttpPattern) pattern).matchesGet();
    }
    if (!matchesGet) {
      setting.reportError(
          "does nothing on a rule that covers no GET; use another fallback, such as url or body");
    }
    return new FallbackSpec.CachedResponse(QuantityParser.parseDurationNanos(setting, false, 1));
  }

  private static @Nullable FallbackSpec readValue(ConfigNode setting, boolean appliesToWrites) {
    if (setting.isAbsent()) {
      return new FallbackSpec.Value(null, false, appliesToWrites);
    }
    if (!setting.isBlock() && !setting.isList()) {
      return new FallbackSpec.Value(
          setting.getText(ParserLimits.MAX_BODY_LENGTH), false, appliesToWrites);
    }
    if ((setting.isBlock() ? setting.getEntries() : setting.getItems()).isEmpty()) {
      return new FallbackSpec.Value(null, true, appliesToWrites);
    }
    setting.reportError(
        "may be a list or block only if it is empty; for more, use fallback.method");
    return null;
  }

  private static @Nullable FallbackSpec readMethod(ConfigNode setting, boolean appliesToWrites) {
    String text = setting.getText();
    if (text == null) {
      return null;
    }
    String name = NumberWithUnit.trim(text).replace("::", ".").replace('#', '.');
    int dotIndex = name.lastIndexOf('.');
    if (dotIndex < 0 || !MethodPattern.isValidName(name, ".")) {
      setting.reportInvalidValue(
          "a static method; write its class and name alone, as in com.acme.Backup.quote");
      return null;
    }
    return new FallbackSpec.Method(
        name.substring(0, dotIndex), name.substring(dotIndex + 1), appliesToWrites);
  }
}
