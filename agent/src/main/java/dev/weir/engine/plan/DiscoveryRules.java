package dev.weir.engine.plan;

import dev.weir.discovery.EndpointRegistry;
import dev.weir.discovery.ObservedEndpoint;
import dev.weir.rule.EnforcementMode;
import dev.weir.rule.ExecutionPolicySpec;
import dev.weir.rule.FailureSpec;
import dev.weir.rule.Rule;
import dev.weir.rule.RuleSelector;
import dev.weir.rule.TargetType;
import java.util.Collections;
import org.jspecify.annotations.Nullable;

/**
 * Observes calls whether or not a rule matches them. It adds to every chain a hidden rule for the
 * call's route, host or database, whose only guard measures the call. Adapters therefore treat the
 * call like any other, and report its end wherever that occurs.
 */
public final class DiscoveryRules {
  private final EndpointRegistry<ActiveRule> endpointRegistry;

  public DiscoveryRules(RuleServices services) {
    endpointRegistry =
        new EndpointRegistry<>(services.clock, endpoint -> createMeasuringRule(endpoint, services));
  }

  /**
   * Returns a rule with no guard, which describes what must be woven to discover {@code target}.
   */
  public static Rule createRule(TargetType target) {
    RuleSelector selector =
        new RuleSelector(
            target, Collections.emptyList(), Collections.emptyList(), false, null, null, null);
    return new Rule(
        "discover",
        EnforcementMode.ENFORCE,
        selector,
        Collections.emptyList(),
        FailureSpec.DEFAULT,
        ExecutionPolicySpec.NONE);
  }

  private static ActiveRule createMeasuringRule(ObservedEndpoint endpoint, RuleServices services) {
    Rule rule = createRule(endpoint.target);
    RuleState state = new RuleState(rule.name, services);
    state.discoveryGuard = endpoint.peaks;
    ActiveRule activeRule = new ActiveRule(rule, rule.mode, state);
    state.currentRule = activeRule;
    return activeRule;
  }

  /** For a server's call. */
  public GuardChain addRouteRule(GuardChain chain, TargetType target, String method, String path) {
    return appendRule(chain, endpointRegistry.getOrAddRoute(target, method, path));
  }

  /** For a client's call. {@code address} is a pattern of {@code target} for its destination. */
  public GuardChain addAddressRule(GuardChain chain, TargetType target, String address) {
    return appendRule(chain, endpointRegistry.getOrAddAddress(target, address));
  }

  private static GuardChain appendRule(GuardChain chain, @Nullable ActiveRule hiddenRule) {
    return hiddenRule == null ? chain : chain.withRule(hiddenRule);
  }

  public String generateDraft() {
    return endpointRegistry.generateRulesFile();
  }
}
