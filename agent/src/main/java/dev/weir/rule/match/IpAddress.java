package dev.weir.rule.match;

import dev.weir.rule.text.TextFormat;
import org.jspecify.annotations.Nullable;

/**
 * An IPv4 or IPv6 address. IPv4 is stored in its IPv4-mapped form. {@code InetAddress} is not used
 * for parsing, because it would do a DNS lookup on text that a client controls.
 */
public final class IpAddress {
  private static final long IPV4_MAPPED_PREFIX = 0xFFFF_0000_0000L;
  private static final int GROUP_COUNT = 8;
  private static final int MAX_TEXT_LENGTH = 100;

  final long highBits;
  final long lowBits;

  private IpAddress(long highBits, long lowBits) {
    this.highBits = highBits;
    this.lowBits = lowBits;
  }

  /**
   * Parses an address literal, ignoring brackets, a zone and a port. Returns null if {@code source}
   * is not a literal.
   */
  public static @Nullable IpAddress parse(String source) {
    String text = source.trim();
    int colonIndex = text.indexOf(':');
    if (colonIndex < 0 || colonIndex == text.lastIndexOf(':')) {
      long bits = parseIpv4(text, colonIndex < 0 ? text.length() : colonIndex);
      return bits < 0 ? null : new IpAddress(0, IPV4_MAPPED_PREFIX | bits);
    }
    if (text.startsWith("[") && text.indexOf(']') > 0) {
      text = text.substring(1, text.indexOf(']'));
    }
    int zoneIndex = text.indexOf('%');
    return text.length() > MAX_TEXT_LENGTH
        ? null
        : parseIpv6(zoneIndex < 0 ? text : text.substring(0, zoneIndex));
  }

  public boolean isLoopback() {
    return highBits == 0 && (lowBits == 1 || lowBits >>> 24 == (IPV4_MAPPED_PREFIX >>> 24 | 127));
  }

  private static long parseIpv4(String text, int end) {
    long bits = 0;
    int octetCount = 0;
    int octet = -1;
    for (int i = 0; i <= end; i++) {
      char c = i == end ? '.' : text.charAt(i);
      if (c >= '0' && c <= '9' && octet <= 25) {
        octet = Math.max(octet, 0) * 10 + (c - '0');
      } else if (c == '.' && octet >= 0 && octet <= 255) {
        bits = bits << 8 | octet;
        octetCount++;
        octet = -1;
      } else {
        return -1;
      }
    }
    return octetCount == 4 ? bits : -1;
  }

  private static @Nullable IpAddress parseIpv6(String text) {
    int dotIndex = text.indexOf('.');
    if (dotIndex >= 0 && text.indexOf(':', dotIndex) >= 0) {
      // Only the last group may be dotted.
      return null;
    }
    int doubleColonIndex = text.indexOf("::");
    int[] groups = new int[GROUP_COUNT];
    int[] trailingGroups = new int[GROUP_COUNT];
    int leadingCount =
        parseGroups(doubleColonIndex < 0 ? text : text.substring(0, doubleColonIndex), groups);
    int trailingCount =
        doubleColonIndex < 0
            ? 0
            : parseGroups(text.substring(doubleColonIndex + 2), trailingGroups);
    if (leadingCount < 0
        || trailingCount < 0
        || (doubleColonIndex < 0
            ? leadingCount != GROUP_COUNT
            : leadingCount + trailingCount >= GROUP_COUNT)) {
      return null;
    }
    System.arraycopy(trailingGroups, 0, groups, GROUP_COUNT - trailingCount, trailingCount);
    long[] halves = new long[2];
    for (int i = 0; i < GROUP_COUNT; i++) {
      halves[i / 4] = halves[i / 4] << 16 | groups[i];
    }
    return new IpAddress(halves[0], halves[1]);
  }

  /**
   * Parses colon-separated groups into {@code output}. Returns their count, or -1 if {@code text}
   * is malformed.
   */
  private static int parseGroups(String text, int[] output) {
    if (text.isEmpty()) {
      return 0;
    }
    int count = 0;
    for (String group : text.split(":", -1)) {
      long ipv4Bits = parseIpv4(group, group.length());
      if (ipv4Bits >= 0 && count + 2 <= GROUP_COUNT) {
        output[count++] = (int) (ipv4Bits >> 16);
        output[count++] = (int) (ipv4Bits & 0xFFFF);
        continue;
      }
      if (group.isEmpty() || group.length() > 4 || count == GROUP_COUNT) {
        return -1;
      }
      for (int i = 0; i < group.length(); i++) {
        int digit = TextFormat.parseDigit(group.charAt(i), 16);
        if (digit < 0) {
          return -1;
        }
        output[count] = output[count] * 16 + digit;
      }
      count++;
    }
    return count;
  }

  private boolean isIpv4() {
    return highBits == 0 && (lowBits & ~0xFFFF_FFFFL) == IPV4_MAPPED_PREFIX;
  }

  /**
   * Returns the value of the {@code ip} key: an IPv4 address, or the /64 network of an IPv6
   * address, because one client controls a whole /64.
   */
  public String toClientKey() {
    if (isIpv4()) {
      return (lowBits >> 24 & 255)
          + "."
          + (lowBits >> 16 & 255)
          + "."
          + (lowBits >> 8 & 255)
          + "."
          + (lowBits & 255);
    }
    StringBuilder network = new StringBuilder();
    for (int shift = 48; shift >= 0; shift -= 16) {
      network.append(Long.toHexString(highBits >>> shift & 0xFFFF)).append(':');
    }
    return network.append(":/64").toString();
  }
}
