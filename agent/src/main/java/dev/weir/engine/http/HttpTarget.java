package dev.weir.engine.http;

import dev.weir.engine.plan.ActiveRule;
import dev.weir.engine.plan.ActiveRuleSet;
import dev.weir.engine.plan.CallDescription;
import dev.weir.engine.plan.CallResponse;
import dev.weir.engine.plan.GuardChain;
import dev.weir.engine.plan.GuardedTarget;
import dev.weir.engine.plan.PriorityResolver;
import dev.weir.guard.CallOutcome;
import dev.weir.rule.index.HttpRuleIndex;
import dev.weir.rule.index.RuleIndex;
import dev.weir.rule.match.HttpRoute;
import dev.weir.rule.match.RouteIndex;
import java.util.List;

/** The matching and status classification that inbound and outbound HTTP share. */
abstract class HttpTarget extends GuardedTarget {
  HttpTarget(String name, Role role) {
    super(name, role);
  }

  @Override
  public final boolean isHttp() {
    return true;
  }

  @Override
  public final boolean supportsDiscovery() {
    return true;
  }

  @Override
  protected final <V> RuleIndex<V> createIndex() {
    return new HttpRuleIndex<>();
  }

  @Override
  public final CallDescription parseCall(String text) {
    return HttpCallDescription.parse(this, text);
  }

  final GuardChain matchRules(ActiveRuleSet rules, HttpRoute route) {
    GuardChain chain = GuardChain.EMPTY;
    HttpRuleIndex<ActiveRule> index = (HttpRuleIndex<ActiveRule>) rules.getIndex(this);
    if (index == null) {
      return chain;
    }
    List<RouteIndex.Entry<ActiveRule>> entries = index.find(route);
    for (int i = 0; i < entries.size(); i++) {
      ActiveRule rule = entries.get(i).value;
      PriorityResolver resolver = rule.priorityResolver;
      if (resolver != null) {
        rule =
            resolver.resolveRule(
                resolver.shedFirst.matches(route), resolver.shedLast.matches(route));
      }
      chain = addRule(chain, rule);
    }
    return chain;
  }

  @Override
  protected final CallOutcome classifyResponse(CallResponse response, int status) {
    if (status >= 500 && !(status == 500 && ((HttpResponseView) response).isSoapResponse())) {
      return CallOutcome.FAILURE;
    }
    return status >= 400 ? CallOutcome.DECLINED : CallOutcome.SUCCESS;
  }
}
