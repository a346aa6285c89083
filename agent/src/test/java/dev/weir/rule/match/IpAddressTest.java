package dev.weir.rule.match;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.rule.SeededRandom;
import java.math.BigInteger;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class IpAddressTest {
  private final SeededRandom random = new SeededRandom();

  private String generateIpv4() {
    return IntStream.range(0, 4)
        .mapToObj(i -> "" + random.nextInt(256))
        .collect(Collectors.joining("."));
  }

  private String generateIpv6() {
    boolean hasIpv4Suffix = random.nextInt(5) == 0;
    String full =
        IntStream.range(0, hasIpv4Suffix ? 6 : 8)
            .mapToObj(i ->
                random.pickOne(
                    "0", "0", "0", "ffff", "0A", Integer.toHexString(random.nextInt(65536))))
            .collect(Collectors.joining(":", "", hasIpv4Suffix ? ":" + generateIpv4() : ""));
    return random.nextInt(3) == 0 ? full : full.replaceFirst("(^|:)(0(:|$))+", "::");
  }

  /** Called only with literals, for which the JDK does no DNS lookup. */
  private static BigInteger parseWithJdk(String literal) throws UnknownHostException {
    byte[] bytes = InetAddress.getByName(literal).getAddress();
    BigInteger bits = new BigInteger(1, bytes);
    return bytes.length == 4 ? bits.or(BigInteger.valueOf(0xFFFF_0000_0000L)) : bits;
  }

  @Test
  void parsesLiteralsLikeInetAddress() throws UnknownHostException {
    for (int i = 0; i < 5000; i++) {
      String literal = i % 4 == 0 ? generateIpv4() : generateIpv6();
      IpAddress address = IpAddress.parse(literal);
      BigInteger bits = parseWithJdk(literal);
      assertThat(new long[] {address.highBits, address.lowBits})
          .as(literal)
          .containsExactly(bits.shiftRight(64).longValue(), bits.longValue());
    }
  }

  @Test
  void rangeContainsAddressesWithSamePrefix() throws UnknownHostException {
    for (int i = 0; i < 5000; i++) {
      int addressBits = i % 2 == 0 ? 32 : 128;
      String base = addressBits == 32 ? generateIpv4() : generateIpv6();
      String other = addressBits == 32 ? generateIpv4() : generateIpv6();
      int commonPrefixLength =
          addressBits - parseWithJdk(base).xor(parseWithJdk(other)).bitLength();
      int prefixLength = Math.min(addressBits, commonPrefixLength + random.nextInt(2));
      assertThat(
              IpRange.anyContains(
                  List.of(new IpRange(base + "/" + prefixLength)), IpAddress.parse(other)))
          .as("%s in %s/%d", other, base, prefixLength)
          .isEqualTo(prefixLength <= commonPrefixLength);
    }
  }

  @ParameterizedTest
  @CsvSource({
    "1.2.3.4:5678, 1.2.3.4",
    "::ffff:1.2.3.4, 1.2.3.4",
    "[2001:DB8::1]:443, 2001:db8:0:0::/64",
    "fe80::1%eth0, fe80:0:0:0::/64"
  })
  void convertsAddressToClientKey(String text, String expectedKey) {
    assertThat(IpAddress.parse(text).toClientKey()).isEqualTo(expectedKey);
  }

  @ParameterizedTest
  @ValueSource(strings = {"fff:1.2.2.0::", "::1.2.3.4:5", "1.2.3.4::1.2.3.4"})
  void rejectsDottedGroupBeforeLastPosition(String text) {
    assertThat(IpAddress.parse(text)).isNull();
  }

  @Test
  void rejectsNonAsciiDigits() {
    assertThat(IpAddress.parse("::１")).isNull();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "unknown",
        "1.2.3",
        "1.2.3.4.5",
        "1.2.3.256",
        "1..2.3",
        ":::",
        "1::2::3",
        "1:2:3:4:5:6:7",
        "1:2:3:4:5:6:7:8:9",
        "12345::",
        "::g"
      })
  void rejectsMalformedLiteral(String text) {
    assertThat(IpAddress.parse(text)).isNull();
  }
}
