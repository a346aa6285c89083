package dev.weir.rule;

import dev.weir.rule.value.ValueObject;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A named selection of calls, with their guards and execution policy. */
public final class Rule extends ValueObject {
  public final String name;

  /** The rule's configured mode. {@link RuleSet#getEffectiveMode} caps it at the file's mode. */
  public final EnforcementMode mode;

  public final RuleSelector selector;

  /** In the order of their types. */
  public final List<GuardSpec> guards;

  public final FailureSpec failure;
  public final ExecutionPolicySpec executionPolicy;

  public Rule(
      String name,
      EnforcementMode mode,
      RuleSelector selector,
      List<GuardSpec> guards,
      FailureSpec failure,
      ExecutionPolicySpec executionPolicy) {
    this.name = name;
    this.mode = mode;
    this.selector = selector;
    this.guards = guards;
    this.failure = failure;
    this.executionPolicy = executionPolicy;
  }

  public <S extends GuardSpec> List<S> listGuards(Class<S> specClass) {
    List<S> specs = new ArrayList<>(1);
    for (GuardSpec guard : guards) {
      if (specClass.isInstance(guard)) {
        specs.add(specClass.cast(guard));
      }
    }
    return specs;
  }

  public boolean hasGuard(String typeName) {
    for (GuardSpec guard : guards) {
      if (guard.getName().equals(typeName)) {
        return true;
      }
    }
    return false;
  }

  /** Returns null unless one of its guards rejects some calls before others. */
  public @Nullable PrioritySpec getPriorities() {
    for (GuardSpec guard : guards) {
      PrioritySpec priorities = guard.getPriorities();
      if (priorities != null) {
        return priorities;
      }
    }
    return null;
  }

  /** Returns whether the rule matches or prioritizes statements by their SQL. */
  public boolean readsSql() {
    PrioritySpec priorities = getPriorities();
    return selector.sqlPatterns != null || (priorities != null && priorities.readsSql());
  }

  /** Every key that the rule's guards or conditions read. */
  public List<AttributeKey> listKeys() {
    List<AttributeKey> keys = new ArrayList<>();
    for (GuardSpec guard : guards) {
      keys.addAll(guard.partition.keys);
    }
    for (Condition condition : listConditions()) {
      keys.addAll(condition.valuePatterns.keySet());
      if (!condition.clientRanges.isEmpty()) {
        keys.add(new AttributeKey(AttributeKey.Kind.IP, ""));
      }
    }
    return keys;
  }

  /** Returns whether the rule reads the calling thread's current inbound request. */
  public boolean readsInboundRequest() {
    for (Condition condition : listConditions()) {
      if (!condition.inboundPatterns.isEmpty()) {
        return true;
      }
    }
    for (AttributeKey key : listKeys()) {
      if (key.readsInboundRequest(selector.target)) {
        return true;
      }
    }
    return false;
  }

  private List<Condition> listConditions() {
    List<Condition> conditions = new ArrayList<>(2);
    if (selector.when != null) {
      conditions.add(selector.when);
    }
    if (selector.unless != null) {
      conditions.add(selector.unless);
    }
    return conditions;
  }

  public boolean retriesStatements() {
    return selector.target.executesSql() && !selector.onConnect && executionPolicy.retry != null;
  }

  /** Whether it has a guard that can reject a call before it starts. */
  public boolean hasAdmissionGuard() {
    return !guards.isEmpty();
  }

  /** Whether it limits the time of the HTTP and JDBC calls nested in its calls. */
  public boolean boundsNestedCalls() {
    return executionPolicy.deadlineNanos > 0
        || (selector.target.runsApplicationCode() && executionPolicy.timeoutNanos > 0);
  }

  /** Whether one of its time limits may cancel a JDBC statement. */
  public boolean cancelsStatements() {
    return boundsNestedCalls()
        || (selector.target.executesSql()
            && !selector.onConnect
            && executionPolicy.timeoutNanos > 0);
  }

  /** Returns whether the rule must know if a method's failed attempt was free of side effects. */
  public boolean tracksAttempts() {
    return selector.target.runsApplicationCode()
        && (executionPolicy.retry != null || executionPolicy.fallback != null);
  }

  /** Whether it must know what requests, methods and transactions have written. */
  public boolean tracksWrites() {
    return boundsNestedCalls()
        || tracksAttempts()
        || (selector.target.executesSql()
            && (hasAdmissionGuard() || executionPolicy.timeoutNanos > 0));
  }

  /** Whether it may delay a method, which must then know if its caller is in a transaction. */
  public boolean delaysMethods() {
    boolean delays =
        executionPolicy.faultInjection != null && executionPolicy.faultInjection.delayNanos > 0;
    for (GuardSpec guard : guards) {
      delays |= guard.queue.allowsWaiting();
    }
    return delays && selector.target.runsApplicationCode();
  }

  public boolean needsJdbcInstrumentation() {
    return selector.target.executesSql() || tracksWrites() || delaysMethods();
  }

  /** Whether its time limit may interrupt a thread: a method, a pool's wait or a blocking send. */
  public boolean mayInterrupt() {
    return executionPolicy.deadlineNanos > 0
        || (executionPolicy.timeoutNanos > 0
            && (!selector.target.executesSql() || selector.onConnect));
  }

  @Override
  protected List<?> listValues() {
    return Arrays.asList(name, mode, selector, guards, failure, executionPolicy);
  }
}
