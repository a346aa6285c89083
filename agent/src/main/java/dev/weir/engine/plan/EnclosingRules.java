package dev.weir.engine.plan;

/** The rules of the calls that a thread is inside. */
public interface EnclosingRules {
  boolean isInsideRule(RuleState ruleState);
}
