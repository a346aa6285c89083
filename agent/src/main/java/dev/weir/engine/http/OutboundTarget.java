package dev.weir.engine.http;

import dev.weir.engine.jdbc.JdbcTarget;
import dev.weir.engine.plan.ActiveRuleSet;
import dev.weir.engine.plan.GuardChain;
import dev.weir.guard.CallOutcome;
import dev.weir.rule.FallbackForm;
import dev.weir.rule.RuleSelector;
import dev.weir.rule.match.CallPattern;
import dev.weir.rule.match.HttpPattern;
import dev.weir.rule.match.HttpRoute;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.TimeoutException;

/** The {@code outbound} target type: HTTP requests that the application sends. */
public final class OutboundTarget extends HttpTarget {
  public static final OutboundTarget INSTANCE = new OutboundTarget();

  private OutboundTarget() {
    super("outbound", Role.CLIENT);
  }

  public static GuardChain matchRequest(ActiveRuleSet rules, HttpRoute request) {
    GuardChain chain = INSTANCE.matchRules(rules, request);
    return rules.discovery == null
        ? chain
        : rules.discovery.addAddressRule(
            chain, INSTANCE, request.getHost() + ":" + request.getPort());
  }

  @Override
  public CallPattern parsePattern(String text) {
    return HttpPattern.parseOutbound(text);
  }

  @Override
  public boolean propagatesDeadline() {
    return true;
  }

  @Override
  public boolean prefersSlidingWindow() {
    return true;
  }

  @Override
  public List<FallbackForm> getFallbackForms() {
    return Arrays.asList(FallbackForm.RESPONSE, FallbackForm.URL, FallbackForm.LAST_GOOD);
  }

  @Override
  protected CallOutcome classifyException(List<Throwable> causes, RuleSelector selector) {
    for (Throwable cause : causes) {
      if (cause instanceof IOException || cause instanceof TimeoutException) {
        return CallOutcome.FAILURE;
      }
    }
    return CallOutcome.UNKNOWN;
  }

  @Override
  protected boolean isCancellation(List<Throwable> causes) {
    Throwable thrown = causes.get(0);
    return thrown instanceof CancellationException
        || thrown instanceof InterruptedException
        || (thrown instanceof InterruptedIOException && Thread.currentThread().isInterrupted());
  }

  /** A client's interceptors are application code, and may connect to a database. */
  @Override
  public boolean isLoginFailure(Throwable thrown) {
    return JdbcTarget.INSTANCE.isLoginFailure(thrown);
  }
}
