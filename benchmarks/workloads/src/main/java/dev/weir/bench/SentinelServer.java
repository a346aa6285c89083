package dev.weir.bench;

import com.alibaba.csp.sentinel.adapter.servlet.CommonFilter;
import com.alibaba.csp.sentinel.adapter.servlet.callback.WebCallbackManager;
import com.alibaba.csp.sentinel.slots.block.flow.FlowRule;
import com.alibaba.csp.sentinel.slots.block.flow.FlowRuleManager;
import java.util.ArrayList;
import java.util.List;
import org.apache.catalina.LifecycleException;

/**
 * {@link OkServer} behind Sentinel's servlet filter, with a flow rule for each service. Sentinel
 * checks only the first 6,000 resources that it sees, and admits calls to the others at a lower
 * cost.
 */
public final class SentinelServer {
  static final String TITLE = "Sentinel's servlet filter";

  /** The system property that holds the number of rules. */
  static final String RULE_COUNT_PROPERTY = "bench.services";

  /** An additional service, whose rule rejects every request. */
  static final String REJECTING_PATH = "/api/shut";

  private SentinelServer() {}

  public static void main(String[] args) throws LifecycleException {
    List<FlowRule> rules = new ArrayList<>();
    rules.add(new FlowRule(REJECTING_PATH).setCount(0));
    for (int i = Integer.getInteger(RULE_COUNT_PROPERTY) - 1; i >= 0; i--) {
      rules.add(new FlowRule(OkServer.getServicePath(i)).setCount(Capacity.UNLIMITED.getRate()));
    }
    FlowRuleManager.loadRules(rules);
    // Sentinel's rules match exact paths, so an application must truncate each path to the one in
    // its rule.
    WebCallbackManager.setUrlCleaner(path -> path.substring(0, path.indexOf("/items/")));
    OkServer.runServer(new OkServer.OkServlet(), new CommonFilter());
  }
}
