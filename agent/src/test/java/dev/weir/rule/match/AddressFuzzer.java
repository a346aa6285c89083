package dev.weir.rule.match;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.net.InetAddress;
import java.net.UnknownHostException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.regex.Pattern;

/** The input is one entry of {@code X-Forwarded-For}. */
public final class AddressFuzzer {
  /** Matches text with a port, a zone, brackets or whitespace. */
  private static final Pattern NON_BARE_LITERAL =
      Pattern.compile("(?s)[^:]*:[^:]*|.*[%\\[\\x00- ].*");

  /** Parsers differ on how many zeros may lead a number. */
  private static final Pattern ZERO_PADDED =
      Pattern.compile("0\\p{XDigit}{4}|0\\d{3}\\.|\\.0\\d{3}");

  private AddressFuzzer() {}

  public static void fuzzerTestOneInput(byte[] input) {
    String text = new String(input, UTF_8);
    IpAddress address = IpAddress.parse(text);
    if (NON_BARE_LITERAL.matcher(text).matches() || ZERO_PADDED.matcher(text).find()) {
      return;
    }
    boolean isIpv6 = text.contains(":");
    List<Long> expected = parseWithJdk(isIpv6 ? text : "::ffff:" + text);
    assertThat(toLongPair(address))
        .as(text)
        .isEqualTo(isIpv6 || text.contains(".") ? expected : List.of());
    if (address != null) {
      String withPort = isIpv6 ? " [" + text + "%eth0]:80" : " " + text + ":80";
      assertThat(toLongPair(IpAddress.parse(withPort))).isEqualTo(expected);
      assertThat(IpRange.anyContains(List.of(new IpRange(text)), address)).isTrue();
    }
  }

  private static List<Long> toLongPair(IpAddress address) {
    return address == null ? List.of() : List.of(address.highBits, address.lowBits);
  }

  /**
   * Returns an empty list if {@code literal} is not an address. The JDK does no DNS lookup for text
   * in brackets.
   */
  private static List<Long> parseWithJdk(String literal) {
    if (!literal.matches("[\\p{XDigit}:.]+")) {
      return List.of();
    }
    try {
      ByteBuffer bytes = ByteBuffer.wrap(InetAddress.getByName("[" + literal + "]").getAddress());
      return bytes.remaining() == 4
          ? List.of(0L, 0xFFFF_0000_0000L | Integer.toUnsignedLong(bytes.getInt()))
          : List.of(bytes.getLong(), bytes.getLong());
    } catch (UnknownHostException e) {
      return List.of();
    }
  }
}
