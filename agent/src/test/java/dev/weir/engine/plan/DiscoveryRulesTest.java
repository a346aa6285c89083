package dev.weir.engine.plan;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weir.engine.EngineFixture;
import dev.weir.engine.TestCall;
import dev.weir.rule.EnforcementMode;
import dev.weir.rule.Rule;
import dev.weir.testing.TestRules;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DiscoveryRulesTest extends EngineFixture {
  private static final String DISCOVERY_SETTINGS = "discover = true, admin.port = 0";

  @BeforeEach
  void enableDiscovery() {
    loadRules(DISCOVERY_SETTINGS, "");
  }

  private List<Rule> parseDraftRules() {
    return TestRules.parseFile(engine.generateDraft()).rules;
  }

  private List<String> getDraftPatterns() {
    return parseDraftRules().stream()
        .map(rule -> rule.selector.patterns.get(0).toString())
        .toList();
  }

  private void sendRequests(String... paths) {
    for (String path : paths) {
      runCallEndingWith(TestCall.forInbound(path), StubResponse.of(200));
    }
  }

  private static String createWord(int number) {
    return "w"
        + Integer.toString(number)
            .chars()
            .mapToObj(digit -> "" + (char) (digit + 49))
            .reduce("", String::concat);
  }

  @Test
  void draftsObserveRulesForRoutesHostsAndDatabases() {
    sendRequests("/", "/api/v2/orders/17", "/api/v2/orders/18/lines");
    countAdmittedCalls(TestCall.forOutbound("https://recs.example:443/items/1"), 1);
    countAdmittedCalls(TestCall.forStatement("jdbc:h2:mem:shop"), 1);

    assertThat(getDraftPatterns())
        .containsExactlyInAnyOrder(
            "GET /",
            "GET /api/v2/orders/*",
            "GET /api/v2/orders/*/lines",
            "recs.example:443",
            "jdbc:h2:mem:shop");
    assertThat(parseDraftRules()).allMatch(rule -> rule.mode == EnforcementMode.OBSERVE);
  }

  @Test
  void draftLimitsAreThreeTimesPeaksRoundedUp() {
    List<Decision> inFlight = new ArrayList<>();
    for (int i = 0; i < 12; i++) {
      inFlight.add(startCall(TestCall.forInbound("/report")));
      inFlight.add(startCall(TestCall.forOutbound("http://slow.example:80")));
    }
    countAdmittedCalls(TestCall.forInbound("/report"), 38);
    clock.advance(MILLISECONDS.toNanos(1500));
    inFlight.forEach(Decision::end);
    countAdmittedCalls(TestCall.forInbound("/report"), 5);

    assertThat(engine.generateDraft())
        .contains(
            """
              # 55 calls; at most 50 a second and 13 at once; slowest 1500ms
              get-report {
                inbound = "GET /report"
                mode = observe
                limit = 200/s
                concurrency = 40
              }
            """)
        .contains("concurrency = 40\n    timeout = 5s\n    breaker = on");
  }

  @Test
  void omitsBreakerAfterFailureAndTimeoutForUnfinishedCall() {
    runCallEndingWith(TestCall.forOutbound("http://failing.example:80"), StubResponse.of(503));
    startCall(TestCall.forOutbound("http://hanging.example:80"));

    assertThat(parseDraftRules().get(0).hasGuard("breaker")).isFalse();
    assertThat(parseDraftRules().get(1).executionPolicy.timeoutNanos).isZero();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "42",
        "3f2b8c1e-77aa-4c0e-9d55-0a1b2c3d4e5f",
        "ann@example.com",
        "sk_live_4eC39HqLyjWDarjtT",
        "dGhpcyBpcyBhIFRva2Vu",
        "a\" }, x { inbound = \"",
        "a\nmode = off #",
        "${HOME}",
        "{name}",
        "**",
        "\u001b[2J",
        "\u202Eevil"
      })
  void replacesNonWordSegmentWithWildcard(String segment) {
    sendRequests("/a/" + URLEncoder.encode(segment, StandardCharsets.UTF_8) + "/b?token=hush");

    assertThat(getDraftPatterns()).containsExactly("GET /a/*/b");
    assertThat(engine.generateDraft()).doesNotContain("hush");
  }

  @Test
  void escapesSpecialCharactersInJdbcUrl() {
    String unusualUrl = "jdbc:h2:a } x { ${home} #\\";
    countAdmittedCalls(TestCall.forStatement(unusualUrl), 1);
    countAdmittedCalls(TestCall.forStatement("jdbc:odd:*"), 1);
    countAdmittedCalls(TestCall.forStatement("jdbc:odd:a\" }\nx {"), 1);

    assertThat(getDraftPatterns()).containsExactly(unusualUrl);
  }

  @Test
  void mergesHighCardinalitySegmentIntoOneRoute() {
    for (int i = 0; i < 80; i++) {
      sendRequests("/users/" + createWord(i) + "/posts");
    }

    assertThat(getDraftPatterns()).containsExactly("GET /users/*/posts");
    assertThat(engine.generateDraft()).contains("# 80 calls");
  }

  @Test
  void omitsPathsWithOnly4xxResponses() {
    sendRequests("/shop");
    for (int i = 0; i < 300; i++) {
      runCallEndingWith(TestCall.forInbound("/" + createWord(i) + ".php"), StubResponse.of(404));
    }

    assertThat(getDraftPatterns()).containsExactly("GET /shop");
  }

  @Test
  void boundsEndpointCountForManyDistinctUrlsAndHosts() {
    Random random = new Random(1);
    var chains = new HashSet<GuardChain>();
    for (int i = 0; i < 20_000; i++) {
      String path =
          "/"
              + createWord(random.nextInt(40))
              + "/"
              + createWord(random.nextInt(40))
              + "/"
              + createWord(i);
      chains.add(TestCall.forInbound(path).matchChain(engine.getRules()));
      chains.add(
          TestCall.forOutbound("http://" + createWord(i) + ".example:80")
              .matchChain(engine.getRules()));
    }

    assertThat(chains).hasSizeBetween(1000, 3300);
    countAdmittedCalls(TestCall.forOutbound("http://" + createWord(0) + ".example:80"), 1);
    assertThat(engine.generateDraft()).contains("past the first 200");
  }

  /** Few words make patterns overlap; many overflow the tree. */
  @ParameterizedTest
  @ValueSource(ints = {2, 5, 70, 400})
  void enforcedDraftRejectsNoneOfRecordedTraffic(int wordCount) {
    assertThat(countRejectionsOfRandomTraffic(wordCount)).isZero();
    String draft = engine.generateDraft();

    loadRules(TestRules.parseFile(draft.replace("mode = observe", "mode = enforce")));
    assertThat(countRejectionsOfRandomTraffic(wordCount)).isZero();

    loadRules(
        TestRules.parseFile(
            draft
                .replace("mode = observe", "mode = enforce")
                .replaceAll("limit = \\d+", "limit = 2")));
    assertThat(countRejectionsOfRandomTraffic(wordCount))
        .as("the rules do cover the traffic")
        .isPositive();
    loadRules("");
  }

  private int countRejectionsOfRandomTraffic(int wordCount) {
    Random random = new Random(wordCount);
    List<Decision> inFlight = new ArrayList<>();
    int rejectionCount = 0;
    for (int burst = 0; burst < 1200; burst++) {
      StringBuilder path = new StringBuilder();
      for (int depth = random.nextInt(20) == 0 ? 10 : random.nextInt(4); depth > 0; depth--) {
        path.append('/')
            .append(random.nextInt(4) == 0 ? "" + burst : createWord(random.nextInt(wordCount)));
      }
      TestCall testCall = TestCall.forInbound(path.isEmpty() ? "/" : path.toString());
      for (int callCount = random.nextInt(30) == 0 ? 60 : 1; callCount > 0; callCount--) {
        Decision decision = startCall(testCall);
        rejectionCount += decision.isAdmitted() ? 0 : 1;
        inFlight.add(decision);
      }
      if (random.nextInt(40) == 0 || burst == 1199) {
        inFlight.stream().filter(decision -> decision.call() != null).forEach(Decision::end);
        inFlight.clear();
        clock.advance(MILLISECONDS.toNanos(random.nextInt(1500)));
      }
    }
    clock.advance(SECONDS.toNanos(10));
    return rejectionCount;
  }

  @Test
  void activeRulesStillApplyAndOnlyAdmittedCallsAreRecorded() {
    loadRules(
        DISCOVERY_SETTINGS,
        "few { inbound = \"/a\", limit = 2/day }\nnone { inbound = \"/b\", limit = 0/s, mode = observe }");

    assertThat(countAdmittedCalls(TestCall.forInbound("/a"), 5)).isEqualTo(2);
    assertThat(countAdmittedCalls(TestCall.forInbound("/b"), 3)).isEqualTo(3);

    assertThat(engine.generateDraft()).contains("# 2 calls;", "# 3 calls;");
  }

  @Test
  void keepsEndpointsAcrossReloadsUntilDiscoverIsDisabled() {
    sendRequests("/kept");
    loadRules(DISCOVERY_SETTINGS + ", mode = off", "");
    sendRequests("/unseen");
    loadRules(DISCOVERY_SETTINGS + ", exempt = \"/health\"", "");
    countAdmittedCalls(TestCall.forInbound("/health"), 1);
    assertThat(getDraftPatterns()).containsExactly("GET /kept");

    loadRules("");
    assertThat(engine.generateDraft()).isNull();
    assertThat(TestCall.forInbound("/kept").matchChain(engine.getRules()).isEmpty()).isTrue();

    loadRules(DISCOVERY_SETTINGS, "");
    assertThat(getDraftPatterns()).isEmpty();
  }

  @Test
  void discoverRequiresAdminPort() {
    assertThatThrownBy(() -> TestRules.parseFile("discover = true"))
        .rootCause()
        .hasMessageContaining(":1: discover: does nothing without an admin port");
  }
}
