package dev.weir.engine.metrics;

import dev.weir.rule.AttributeKey;
import dev.weir.rule.PartitionSpec;
import dev.weir.rule.text.TextFormat;
import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Formats a call's key for an operator: truncated, on one line, and without credentials. */
final class KeyMasker {
  private static final int MAX_VALUE_LENGTH = 100;
  private static final String MASKED = "(masked)";

  /** Paths carry tokens too, as in a link that resets a password. */
  private static final Pattern TOKEN_PATTERN = Pattern.compile("(?=[\\w.~=+-]*\\d)[\\w.~=+-]{20,}");

  private KeyMasker() {}

  static String formatLabel(PartitionSpec partition, int tierIndex, @Nullable String[] values) {
    List<String> parts = new ArrayList<>();
    for (int i = 0; i < partition.keys.size(); i++) {
      AttributeKey key = partition.keys.get(i);
      String value = values[i];
      parts.add(value == null ? "no " + key : key + " " + maskValue(key, value));
    }
    if (tierIndex > 0) {
      parts.add("tier " + partition.tiers.get(tierIndex - 1).name);
    }
    return TextFormat.escapeNonPrintable(String.join(", ", parts));
  }

  private static String maskValue(AttributeKey key, String value) {
    if (key.kind == AttributeKey.Kind.IP || key.kind == AttributeKey.Kind.HOST) {
      return truncateValue(value);
    }
    if (key.kind == AttributeKey.Kind.PATH
        || (key.kind == AttributeKey.Kind.SEGMENT && !TextFormat.suggestsCredential(key.name))) {
      return TOKEN_PATTERN.matcher(truncateValue(value)).replaceAll(MASKED);
    }
    // A fingerprint of a value that a person chose would help an attacker to guess it.
    String name = key.name.toLowerCase(Locale.ROOT);
    return name.contains("pass") || name.contains("pwd") || name.contains("authorization")
        ? MASKED
        : "(masked " + computeFingerprint(value) + ")";
  }

  private static String truncateValue(String value) {
    return value.codePointCount(0, value.length()) <= MAX_VALUE_LENGTH
        ? value
        : value.substring(0, value.offsetByCodePoints(0, MAX_VALUE_LENGTH)) + "...";
  }

  /**
   * Returns the first four hex digits of the SHA-256: enough to confirm a suspected value, and no
   * more.
   */
  private static String computeFingerprint(String value) {
    try {
      byte[] digest =
          MessageDigest.getInstance("SHA-256").digest(value.getBytes(StandardCharsets.UTF_8));
      return Integer.toHexString(0x10000 | (digest[0] & 0xff) << 8 | (digest[1] & 0xff))
          .substring(1);
    } catch (NoSuchAlgorithmException e) {
      // Every JVM provides SHA-256.
      throw new IllegalStateException(e);
    }
  }
}
