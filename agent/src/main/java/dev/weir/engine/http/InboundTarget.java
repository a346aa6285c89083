package dev.weir.engine.http;

import dev.weir.engine.plan.ActiveRuleSet;
import dev.weir.engine.plan.GuardChain;
import dev.weir.guard.CallOutcome;
import dev.weir.rule.FallbackForm;
import dev.weir.rule.RuleSelector;
import dev.weir.rule.match.CallPattern;
import dev.weir.rule.match.HttpPattern;
import dev.weir.rule.match.HttpRoute;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;

/** The {@code inbound} target type: HTTP requests that the application serves. */
public final class InboundTarget extends HttpTarget {
  public static final InboundTarget INSTANCE = new InboundTarget();

  /** The exceptions with which containers and frameworks report a client disconnect. */
  private static final List<String> CLIENT_DISCONNECT_TYPES =
      Arrays.asList(
          "org.apache.catalina.connector.ClientAbortException",
          "org.apache.coyote.CloseNowException",
          "org.eclipse.jetty.io.EofException",
          "org.springframework.web.context.request.async.AsyncRequestNotUsableException");

  private InboundTarget() {
    super("inbound", Role.SERVER);
  }

  public static GuardChain matchRequest(ActiveRuleSet rules, HttpRoute request) {
    GuardChain chain = INSTANCE.matchRules(rules, request);
    return rules.discovery == null
        ? chain
        : rules.discovery.addRouteRule(chain, INSTANCE, request.getMethod(), request.getPath());
  }

  @Override
  public CallPattern parsePattern(String text) {
    return HttpPattern.parseInbound(text);
  }

  @Override
  public boolean sendsResponses() {
    return true;
  }

  @Override
  public List<FallbackForm> getFallbackForms() {
    return Collections.singletonList(FallbackForm.RESPONSE);
  }

  @Override
  protected CallOutcome classifyException(List<Throwable> causes, RuleSelector selector) {
    return CallOutcome.FAILURE;
  }

  @Override
  protected boolean isCancellation(List<Throwable> causes) {
    for (Throwable cause : causes) {
      if (CLIENT_DISCONNECT_TYPES.contains(cause.getClass().getName())) {
        return true;
      }
    }
    return false;
  }
}
