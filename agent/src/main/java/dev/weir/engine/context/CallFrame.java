package dev.weir.engine.context;

import dev.weir.engine.plan.RuleState;

/** An entry in a thread's stack of guarded calls. */
public interface CallFrame {
  /** Called when the frame is stored at index {@code depth} of the stack of {@code context}. */
  void attach(ThreadContext context, int depth);

  boolean containsRule(RuleState ruleState);

  /** Called for a frame whose exit advice was skipped by a stack overflow. */
  void scheduleCleanup();
}
