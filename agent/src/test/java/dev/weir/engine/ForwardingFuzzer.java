package dev.weir.engine;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.engine.http.InboundHttpRequest;
import dev.weir.rule.RuleSet;
import dev.weir.testing.TestRules;

/** The input is an {@code X-Forwarded-For} that a client has forged. */
public final class ForwardingFuzzer {
  private static final RuleSet RULES =
      TestRules.parseFile("trusted-proxies = [10.0.0.0/8], rules {}");
  private static final String CLIENT = "192.0.2.7";
  private static final String PROXY = "10.0.0.1";

  private ForwardingFuzzer() {}

  public static void fuzzerTestOneInput(byte[] input) {
    String forgedHeader = new String(input, ISO_8859_1);

    assertThat(resolveClientKey(CLIENT, forgedHeader)).isEqualTo(CLIENT);
    assertThat(resolveClientKey(PROXY, forgedHeader + ", " + CLIENT)).isEqualTo(CLIENT);
    assertThat(resolveClientKey(PROXY, forgedHeader + "," + CLIENT + ":4711, 10.0.0.2"))
        .isEqualTo(CLIENT);
    // Even if a proxy forwards the header unchanged, the key is an address and never
    // client-supplied text.
    assertThat(resolveClientKey(PROXY, forgedHeader))
        .matches("(\\d{1,3}\\.){3}\\d{1,3}|(\\p{XDigit}{1,4}:){4}:/64");
  }

  private static String resolveClientKey(String peer, String forwardedFor) {
    return new InboundHttpRequest(
            TestCall.forInbound("/")
                .withPeerAddress(peer)
                .withHeader("x-forwarded-for", forwardedFor),
            RULES)
        .getClientAddress()
        .toClientKey();
  }
}
