package dev.weir.config;

import dev.weir.engine.context.ThreadContext;
import dev.weir.engine.execution.Attempt;
import dev.weir.engine.execution.ExecutionResult;
import dev.weir.engine.execution.GuardedOperation;
import dev.weir.engine.plan.ActiveRule;
import dev.weir.engine.plan.ActiveRuleSet;
import dev.weir.engine.plan.CallAttributes;
import dev.weir.engine.plan.CallDescription;
import dev.weir.engine.plan.GuardChain;
import dev.weir.engine.plan.GuardedTarget;
import dev.weir.guard.CallOutcome;
import dev.weir.rule.AttributeKey;
import dev.weir.rule.RetrySpec;
import dev.weir.rule.RuleSelector;
import dev.weir.rule.index.RuleIndex;
import dev.weir.rule.match.CallPattern;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeoutException;

/** A test-only target type: messages that the application sends to a broker's topics. */
final class TopicTarget extends GuardedTarget {
  static final TopicTarget INSTANCE = new TopicTarget();

  private TopicTarget() {
    super("topic", Role.CLIENT);
  }

  static GuardChain matchSend(ActiveRuleSet rules, String topic) {
    GuardChain chain = GuardChain.EMPTY;
    if (rules.getIndex(INSTANCE) instanceof TopicIndex<ActiveRule> index) {
      for (ActiveRule rule : index.find(topic)) {
        chain = addRule(chain, rule);
      }
    }
    return chain;
  }

  @Override
  public CallPattern parsePattern(String text) {
    if (!text.matches("[a-z]+")) {
      throw new IllegalArgumentException("a topic's name has only lower-case letters");
    }
    return new TopicPattern(text);
  }

  @Override
  public CallDescription parseCall(String text) {
    throw new IllegalArgumentException("explain does not support topic calls");
  }

  @Override
  protected <V> RuleIndex<V> createIndex() {
    return new TopicIndex<>();
  }

  @Override
  protected CallOutcome classifyException(List<Throwable> causes, RuleSelector selector) {
    return causes.getFirst() instanceof IOException ? CallOutcome.FAILURE : CallOutcome.DECLINED;
  }

  private record TopicPattern(String topic) implements CallPattern {
    @Override
    public String toString() {
      return topic;
    }
  }

  private static final class TopicIndex<V> implements RuleIndex<V> {
    private final Map<CallPattern, List<V>> valuesByPattern = new HashMap<>();

    @Override
    public void add(RuleSelector selector, V value) {
      for (CallPattern pattern : selector.patterns) {
        if (!selector.exclusions.contains(pattern)) {
          valuesByPattern.computeIfAbsent(pattern, _ -> new ArrayList<>()).add(value);
        }
      }
    }

    List<V> find(String topic) {
      return valuesByPattern.getOrDefault(new TopicPattern(topic), List.of());
    }
  }

  static final class SendAttributes extends CallAttributes {
    private final String broker;
    private final String topic;

    SendAttributes(ThreadContext threadContext, String broker, String topic) {
      super(threadContext.getInboundRequest());
      this.broker = broker;
      this.topic = topic;
    }

    @Override
    public String getValue(AttributeKey key, ActiveRule rule) {
      return key.kind == AttributeKey.Kind.HOST ? broker : super.getValue(key, rule);
    }

    @Override
    protected boolean matchesPattern(CallPattern pattern, ActiveRule rule) {
      return pattern.equals(new TopicPattern(topic));
    }
  }

  static final class SendRejectedException extends Exception {
    private static final long serialVersionUID = 1;

    SendRejectedException(String message) {
      super(message);
    }
  }

  static final class SendOperation extends GuardedOperation {
    private final Callable<String> send;

    SendOperation(Callable<String> send) {
      this.send = send;
    }

    @Override
    protected Object run(Attempt attempt) throws Exception {
      return send.call();
    }

    @Override
    protected Throwable createRejectionException(String message) {
      return new SendRejectedException(message);
    }

    @Override
    protected Throwable createTimeoutException(String message, Throwable thrown) {
      return new TimeoutException(message);
    }

    @Override
    protected Throwable createInjectedException(String message) {
      return new IOException(message);
    }

    @Override
    protected boolean isRetryable(RetrySpec retrySpec, ExecutionResult result, boolean hasFailed) {
      return false;
    }
  }
}
