package dev.weir.guard.ratelimit.distributed;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.guard.ratelimit.RateLimitSpec;
import dev.weir.rule.Rule;
import dev.weir.testing.TestRules;
import org.junit.jupiter.api.Test;

class StoreKeysTest {
  @Test
  void equalLimitsOfOneRuleGetDifferentLabels() {
    Rule rule =
        TestRules.parseMethodRule(
            "limit = [{ rate = 5/min, shared = on }, { rate = 5/min, shared = on }]");
    assertThat(rule.listGuards(RateLimitSpec.class))
        .map(limit -> StoreKeys.createLabel(rule, limit))
        .containsExactly("only:1min", "only:1min-2");
  }
}
