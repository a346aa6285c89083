package dev.weir.engine.metrics;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.entry;

import dev.weir.engine.EngineFixture;
import dev.weir.engine.TestCall;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TopRejectedKeysTest extends EngineFixture {
  private void loadRejectAllRule(String key) {
    loadRules(
        "admin.port = 0, trusted-proxies = []",
        "rejecting { inbound = \"/{user}/{token}\", limit { rate = 0/s, per = %s } }"
            .formatted(key));
  }

  private Map<String, Long> getTopRejectedKeys() {
    return engine.getMetricsSnapshots().get(0).getTopRejectedKeys(Integer.MAX_VALUE);
  }

  private static TestCall createRequestFrom(String address) {
    return TestCall.forInbound("/a/b").withPeerAddress(address);
  }

  /** The SHA-256 of "hunter2" begins f52f. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          ip                   | ip 10.1.2.3
          path.user            | path.user ann
          path.token           | path.token (masked f52f)
          header.X-Tenant      | header.x-tenant (masked f52f)
          cookie.sid           | cookie.sid (masked f52f)
          query.key            | query.key (masked f52f)
          query.password       | query.password (masked)
          header.Authorization | header.authorization (masked)
          header.Absent        | no header.absent
          [ip, cookie.sid]     | ip 10.1.2.3, cookie.sid (masked f52f)
          """)
  void masksPotentiallySecretValues(String key, String label) {
    loadRejectAllRule(key);

    countAdmittedCalls(
        TestCall.forInbound("/ann/hunter2?key=hunter2&password=hunter2")
            .withPeerAddress("10.1.2.3")
            .withHeader("x-tenant", "hunter2")
            .withHeader("authorization", "hunter2")
            .withHeader("cookie", "sid=hunter2"),
        3);

    assertThat(getTopRejectedKeys()).containsExactly(entry(label, 3L));
  }

  @Test
  void argumentsAreMasked() {
    loadRules("admin.port = 0", formatBuyRule("limit { rate = 0/s, per = arg.0 }"));
    countAdmittedCalls(TestCall.forMethod("buy", "hunter2"), 1);
    assertThat(getTopRejectedKeys()).containsOnlyKeys("arg.0 (masked f52f)");
  }

  @Test
  void truncatesEscapesAndMasksPath() {
    loadRejectAllRule("path");

    countAdmittedCalls(TestCall.forInbound("/reset/4f9c2b7e1d8a4c6f9e3b5a7d"), 3);
    countAdmittedCalls(TestCall.forInbound("/line/a%0Ab"), 2);
    countAdmittedCalls(TestCall.forInbound("/long/" + "x".repeat(5000)), 1);

    assertThat(getTopRejectedKeys().keySet())
        .containsExactly(
            "path /reset/(masked)", "path /line/a\\u000ab", "path /long/" + "x".repeat(94) + "...");
  }

  @Test
  void keepsFrequentKeyAndBoundedSizeUnderManyDistinctKeys() {
    loadRejectAllRule("ip");

    for (int i = 0; i < 20_000; i++) {
      countAdmittedCalls(createRequestFrom("10.0." + i / 256 + "." + i % 256), 1);
      countAdmittedCalls(createRequestFrom("192.0.2.7"), i >= 10_000 && i % 10 == 0 ? 1 : 0);
    }

    assertThat(getTopRejectedKeys()).containsExactly(entry("ip 192.0.2.7", 1000L));
  }

  @Test
  void expiresKeyAfterRetentionPeriod() {
    loadRejectAllRule("ip");
    countAdmittedCalls(createRequestFrom("10.0.0.1"), 100);

    advanceTime(TopRejectedKeys.RETENTION_NANOS + 1);
    assertThat(getTopRejectedKeys()).isEmpty();
    countAdmittedCalls(createRequestFrom("10.0.0.2"), 1);

    assertThat(getTopRejectedKeys()).containsExactly(entry("ip 10.0.0.2", 1L));
  }
}
