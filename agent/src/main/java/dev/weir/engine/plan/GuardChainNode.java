package dev.weir.engine.plan;

import dev.weir.guard.Guard;
import org.jspecify.annotations.Nullable;

/**
 * A node in a linked list of some of a chain's bindings. For one to three bindings, following links
 * costs a fraction of setting up a loop over an array.
 */
public final class GuardChainNode {
  public final GuardBinding binding;
  public final Guard guard;

  /** The index of the binding in its chain, and so of its permit in a call. */
  public final int index;

  public final @Nullable GuardChainNode next;

  GuardChainNode(GuardBinding binding, int index, @Nullable GuardChainNode next) {
    this.binding = binding;
    this.guard = binding.guard;
    this.index = index;
    this.next = next;
  }
}
