package dev.weir.bench;

import com.alibaba.csp.sentinel.Entry;
import com.alibaba.csp.sentinel.SphU;
import com.alibaba.csp.sentinel.Tracer;
import com.alibaba.csp.sentinel.slots.block.BlockException;
import com.alibaba.csp.sentinel.slots.block.RuleConstant;
import com.alibaba.csp.sentinel.slots.block.degrade.DegradeRule;
import com.alibaba.csp.sentinel.slots.block.degrade.DegradeRuleManager;
import com.alibaba.csp.sentinel.slots.block.flow.FlowRule;
import com.alibaba.csp.sentinel.slots.block.flow.FlowRuleManager;
import com.google.common.collect.ImmutableList;
import java.util.concurrent.RejectedExecutionException;

/** Sentinel's core alone: without a transport module it has no command port and no heartbeat. */
final class SentinelPeer {
  private static int resourceCount;

  private SentinelPeer() {}

  static GuardedCall createLimiter(Capacity capacity) {
    String resource = createResourceName();
    FlowRuleManager.loadRules(
        ImmutableList.of(
            createFlowRule(resource, RuleConstant.FLOW_GRADE_QPS, capacity.getRate())));
    return wrapWithEntry(resource);
  }

  static GuardedCall createBreaker() {
    return wrapWithBreaker(createResourceName());
  }

  static GuardedCall createAllGuards(Capacity capacity) {
    String resource = createResourceName();
    FlowRuleManager.loadRules(
        ImmutableList.of(
            createFlowRule(resource, RuleConstant.FLOW_GRADE_QPS, capacity.getRate()),
            createFlowRule(
                resource, RuleConstant.FLOW_GRADE_THREAD, capacity.getMaxConcurrency())));
    return wrapWithBreaker(resource);
  }

  /** Returns an unused name, because Sentinel keeps a resource's statistics across rule changes. */
  private static String createResourceName() {
    return "bench" + resourceCount++;
  }

  private static FlowRule createFlowRule(String resource, int grade, int count) {
    return new FlowRule(resource).setGrade(grade).setCount(count);
  }

  private static GuardedCall wrapWithBreaker(String resource) {
    DegradeRuleManager.loadRules(
        ImmutableList.of(
            new DegradeRule(resource)
                .setGrade(RuleConstant.DEGRADE_GRADE_EXCEPTION_RATIO)
                .setCount(0.5)
                .setTimeWindow(1)));
    return wrapWithEntry(resource);
  }

  private static GuardedCall wrapWithEntry(String resource) {
    return work -> {
      try (Entry entry = SphU.entry(resource)) {
        try {
          return App.run(work);
        } catch (RuntimeException e) {
          Tracer.traceEntry(e, entry);
          throw e;
        }
      } catch (BlockException e) {
        throw new RejectedExecutionException(e);
      }
    };
  }
}
