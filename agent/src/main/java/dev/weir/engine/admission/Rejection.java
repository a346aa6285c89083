package dev.weir.engine.admission;

import dev.weir.engine.context.Deadline;
import dev.weir.engine.metrics.RejectionSample;
import dev.weir.engine.metrics.RuleMetrics;
import dev.weir.engine.plan.ActiveRule;
import dev.weir.engine.plan.GuardBinding;
import dev.weir.engine.plan.RejectionExceptions;
import dev.weir.guard.GuardType;
import dev.weir.guard.Permit;
import dev.weir.rule.EnforcementMode;
import org.jspecify.annotations.Nullable;

/** The rejection of a call by a guard or a deadline. Its message is built lazily. */
public abstract class Rejection extends RejectionSample {
  private final ActiveRule rule;

  private Rejection(ActiveRule rule) {
    this.rule = rule;
  }

  /** Creates the rejection by a guard, and counts it for the rule. */
  public static Rejection createAndCount(GuardBinding binding, Permit permit, String waitDetail) {
    RuleMetrics metrics = binding.rule.metrics;
    if (metrics != null && binding.isKeyed) {
      metrics.countRejectedKey(binding.guard.partition, permit);
    }
    return countRejection(
        new GuardRejection(binding, permit.copyRejection(), waitDetail), permit.origin);
  }

  /**
   * Creates the rejection of a call whose {@code deadline} has expired, and counts it for the rule.
   */
  public static Rejection createAndCount(Deadline deadline, @Nullable String traceId) {
    return countRejection(new DeadlineRejection(deadline), () -> traceId);
  }

  /**
   * Counts the rejections that an observed shared guard decides after their calls have proceeded.
   */
  public static void countLateRejections(GuardBinding binding) {
    binding.guard.setLateRejectionListener(permit -> createAndCount(binding, permit, ""));
  }

  private static Rejection countRejection(Rejection rejection, Permit.@Nullable Origin origin) {
    ActiveRule rule = rejection.rule;
    boolean isObserved = rule.mode == EnforcementMode.OBSERVE;
    if (rule.metrics != null) {
      rule.metrics.countRejection(rejection.getGuardName(), isObserved);
    }
    rule.state.countRejection(rejection, isObserved, origin);
    return rejection;
  }

  /** Returns the name of the rejecting setting, such as {@code limit} or {@code deadline}. */
  public final String getGuardName() {
    GuardType type = getGuardType();
    return type == null ? RuleMetrics.DEADLINE_NAME : type.getName();
  }

  /** Whether the caller exceeded a quota, as opposed to the service being unavailable. */
  public final boolean isQuotaExceeded() {
    GuardType type = getGuardType();
    return type != null && type.enforcesQuota();
  }

  /** Returns 0 if the delay is unknown. */
  public long getRetryAfterNanos() {
    return 0;
  }

  /** Returns the status of the rejecting limit, or null unless its rule enables headers. */
  public @Nullable RateLimitStatus getRateLimitStatus() {
    return null;
  }

  /**
   * Returns the message of the exception that the caller gets. Pass that exception to {@link
   * RejectionExceptions#register}, so that enclosing calls do not count it as a failure.
   */
  public final String getMessage() {
    return "rule '" + rule.state.name + "' rejected the call: " + getReason();
  }

  private static final class GuardRejection extends Rejection {
    private final GuardBinding binding;
    private final Permit permit;
    private final String waitDetail;

    GuardRejection(GuardBinding binding, Permit permit, String waitDetail) {
      super(binding.rule);
      this.binding = binding;
      this.permit = permit;
      this.waitDetail = waitDetail;
    }

    @Override
    public @Nullable GuardType getGuardType() {
      return binding.type;
    }

    @Override
    public String getReason() {
      return binding.guard.describeRejection(permit) + waitDetail;
    }

    @Override
    public long getRetryAfterNanos() {
      return permit.retryAfterNanos;
    }

    @Override
    public @Nullable RateLimitStatus getRateLimitStatus() {
      return RateLimitStatus.of(binding, permit);
    }
  }

  private static final class DeadlineRejection extends Rejection {
    private final Deadline deadline;

    DeadlineRejection(Deadline deadline) {
      super(deadline.rule);
      this.deadline = deadline;
    }

    @Override
    public @Nullable GuardType getGuardType() {
      return null;
    }

    @Override
    public String getReason() {
      return "exceeded the " + deadline.describe();
    }
  }
}
