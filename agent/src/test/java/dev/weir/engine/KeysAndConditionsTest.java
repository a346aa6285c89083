package dev.weir.engine;

import static dev.weir.engine.TestCall.forInbound;
import static dev.weir.engine.TestCall.forMethod;
import static dev.weir.engine.TestCall.forOutbound;
import static dev.weir.engine.TestCall.forStatement;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

class KeysAndConditionsTest extends EngineFixture {
  private static final String INBOUND_TARGET = "inbound = \"/**\"";
  private static final String METHOD_TARGET = "method = \"app.Shop.*\"";

  private void loadOnePerKeyLimit(String target, String key) {
    loadRules(
        "trusted-proxies = [10.0.0.0/8]",
        "r { %s, limit { rate = 1/min, per = %s } }".formatted(target, key));
  }

  private static TestCall.HttpCall createRootRequest() {
    return forInbound("/");
  }

  /** Each case has two calls with the same key, then a call with a different key. */
  static Stream<Arguments> provideKeyCases() {
    return Stream.of(
        arguments(
            INBOUND_TARGET,
            "ip",
            createRootRequest(),
            forInbound("/b"),
            createRootRequest().withPeerAddress("192.0.2.2")),
        arguments(
            INBOUND_TARGET,
            "ip",
            createRootRequest().withPeerAddress("2001:db8::1"),
            createRootRequest().withPeerAddress("2001:db8::ffff:2"),
            createRootRequest().withPeerAddress("2001:db8:0:1::1")),
        arguments(
            INBOUND_TARGET, "path", forInbound("/a?x"), forInbound("/b/../%61/"), forInbound("/b")),
        arguments(
            "inbound = [\"/t/{id}/**\", \"/u/*/{id}\"]",
            "path.id",
            forInbound("/t/7/a"),
            forInbound("/u/8/7"),
            forInbound("/t/8/a")),
        arguments(
            INBOUND_TARGET,
            "header.X-Key",
            createRootRequest().withHeader("x-key", "a"),
            createRootRequest().withHeader("x-key", "a").withHeader("x-key", "b"),
            createRootRequest().withHeader("x-key", "b")),
        arguments(
            INBOUND_TARGET,
            "header.X-Key",
            createRootRequest(),
            forInbound("/b"),
            createRootRequest().withHeader("x-key", "")),
        arguments(
            INBOUND_TARGET,
            "query.q",
            forInbound("/?q=a+b"),
            forInbound("/?qq=1&%71=a%20b&q=c"),
            forInbound("/?q=c")),
        arguments(
            INBOUND_TARGET,
            "cookie.id",
            createRootRequest().withHeader("cookie", "id=a"),
            createRootRequest().withHeader("cookie", "x=1").withHeader("cookie", "sid=b; id=\"a\""),
            createRootRequest().withHeader("cookie", "id=b")),
        arguments(
            INBOUND_TARGET,
            "[query.a, query.b]",
            forInbound("/?a=1&b=23"),
            forInbound("/?b=23&a=1"),
            forInbound("/?a=12&b=3")),
        arguments(
            "outbound = \"*.test\"",
            "host",
            forOutbound("http://a.test/x"),
            forOutbound("http://a.test:80/y"),
            forOutbound("http://a.test:81/x")),
        arguments(
            "jdbc = \"jdbc:h2:*\"",
            "host",
            forStatement("jdbc:h2:a"),
            forStatement("jdbc:h2:a"),
            forStatement("jdbc:h2:b")),
        arguments(
            METHOD_TARGET,
            "arg.1",
            forMethod("buy", 1, 7),
            forMethod("buy", 2, "7"),
            forMethod("buy", 1, 8)),
        arguments(
            METHOD_TARGET,
            "arg.1",
            forMethod("buy", 1),
            forMethod("buy", 2, null),
            forMethod("buy", 1, "")));
  }

  @ParameterizedTest(name = "[{index}] {1}")
  @MethodSource("provideKeyCases")
  void callsShareBucketOnlyIfKeysAreEqual(
      String target, String key, TestCall firstCall, TestCall sameKeyCall, TestCall otherKeyCall) {
    loadOnePerKeyLimit(target, key);
    assertThat(Stream.of(firstCall, sameKeyCall, otherKeyCall).map(this::isCallAdmitted))
        .containsExactly(true, false, true);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          192.0.2.1 | 198.51.100.7                       | 192.0.2.1
          10.0.0.1  | 198.51.100.7                       | 198.51.100.7
          10.0.0.1  | 203.0.113.9, 198.51.100.7          | 198.51.100.7
          10.0.0.1  | 203.0.113.9;198.51.100.7, 10.1.1.1 | 198.51.100.7
          10.0.0.1  | 10.2.2.2, 198.51.100.7:4711        | 198.51.100.7
          10.0.0.1  | [2001:db8::7]:443                  | 2001:db8::1
          10.0.0.1  | 10.2.2.2, 10.1.1.1                 | 10.2.2.2
          10.0.0.1  | 198.51.100.7, unknown              | 10.0.0.1
          """)
  void forgedForwardedForDoesNotGetNewBucket(String peer, String headerLines, String client) {
    loadOnePerKeyLimit(INBOUND_TARGET, "ip");
    TestCall.HttpCall forwarded = createRootRequest().withPeerAddress(peer);
    for (String line : headerLines.split(";", -1)) {
      forwarded.withHeader("x-forwarded-for", line);
    }
    assertThat(isCallAdmitted(forwarded)).isTrue();
    assertThat(isCallAdmitted(createRootRequest().withPeerAddress(client))).isFalse();
  }

  @Test
  void dotSegmentsDoNotBypassPathRule() {
    loadRules("exempt = [\"/health/**\"]", "login { inbound = \"/login\", limit = 0/s }");
    assertThat(Stream.of("/x/../login", "/health/../login", "/./login/", "/%6Cogin;a=b"))
        .noneMatch(path -> isCallAdmitted(forInbound(path)));
  }

  /** Returns how many of five {@code innerCall}s are admitted inside {@code request}. */
  private int countAdmittedInsideRequest(TestCall request, TestCall innerCall) {
    AtomicInteger admittedCount = new AtomicInteger();
    assertThat(
            runCallWithBody(
                request, () -> admittedCount.addAndGet(countAdmittedCalls(innerCall, 5))))
        .isNull();
    return admittedCount.get();
  }

  @Test
  void nestedCallReadsKeyFromInboundRequest() {
    loadOnePerKeyLimit(METHOD_TARGET, "header.X-Tenant");
    assertThat(
            Stream.of("a", "a", "b")
                .map(id ->
                    countAdmittedInsideRequest(
                        createRootRequest().withHeader("x-tenant", id), BUY)))
        .containsExactly(1, 0, 1);
  }

  @Test
  void keySelectsTierForLimitsAndConcurrency() {
    loadRules(
        formatBuyRule(
            """
            limit { rate = 1/min, per = arg.0, tiers.gold { keys = ["big-*"], rate = 4/min } }
            concurrency { max = 1, per = arg.0, tiers.gold { keys = ["big-*"], max = 2 } }
            """));
    assertThat(countAdmittedCalls(forMethod("buy", "small"), 9)).isOne();
    assertThat(countAdmittedCalls(forMethod("buy", "big-a"), 9)).isEqualTo(4);
    assertThat(Stream.generate(() -> startCall(forMethod("buy", "big-b")).isAdmitted()).limit(3))
        .containsExactly(true, true, false);
  }

  @ParameterizedTest
  @CsvSource({"when, false", "unless, true"})
  void conditionRequiresAllItsClauses(String conditionKey, boolean isAdmittedIfMet) {
    loadRules(
        "r { %s, limit = 0/s, %s { header.X-Tier = gold, query.debug = \"*\", ip = [10.0.0.0/8] } }"
            .formatted(INBOUND_TARGET, conditionKey));
    assertThat(
            isCallAdmitted(
                forInbound("/?debug").withHeader("x-tier", "gold").withPeerAddress("10.1.2.3")))
        .isEqualTo(isAdmittedIfMet);
    assertThat(
            Stream.of(
                    forInbound("/?debug").withHeader("x-tier", "gold"),
                    forInbound("/?debug").withHeader("x-tier", "tin").withPeerAddress("10.1.2.3"),
                    createRootRequest().withHeader("x-tier", "gold").withPeerAddress("10.1.2.3"))
                .map(this::isCallAdmitted))
        .containsOnly(!isAdmittedIfMet);
  }

  @Test
  void whenInboundRestrictsRuleToCallsInsideMatchingRequests() {
    loadRules(formatBuyRule("limit = 0/s, when.inbound = \"/reports/**\""));
    assertThat(countAdmittedInsideRequest(forInbound("/reports/7"), BUY)).isZero();
    assertThat(countAdmittedInsideRequest(forInbound("/cart"), BUY)).isEqualTo(5);
    assertThat(isCallAdmitted(BUY)).isTrue();
  }

  @Test
  void exemptRequestAndNestedCallsConsumeNoPermits() {
    loadRules(
        "exempt = [\"/health\"]",
        "web { " + INBOUND_TARGET + ", limit = 0/s }\n" + formatBuyRule("limit = 1/min"));
    assertThat(countAdmittedInsideRequest(forInbound("/health"), BUY)).isEqualTo(5);
    assertThat(isCallAdmitted(createRootRequest())).isFalse();
    assertThat(countAdmittedCalls(BUY, 5)).isOne();
  }
}
