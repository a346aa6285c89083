package dev.weir.engine.method;

import dev.weir.engine.context.ThreadContext;
import dev.weir.engine.plan.ActiveRule;
import dev.weir.engine.plan.CallAttributes;
import dev.weir.rule.AttributeKey;
import dev.weir.rule.match.CallPattern;
import dev.weir.rule.match.MethodPattern;
import dev.weir.rule.match.MethodSignature;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The attributes of a call of one of the application's methods. */
public final class MethodCallAttributes extends CallAttributes {
  private final List<MethodSignature> signatures;
  private final @Nullable Object @Nullable [] arguments;

  public MethodCallAttributes(
      ThreadContext threadContext,
      List<MethodSignature> signatures,
      @Nullable Object @Nullable [] arguments) {
    super(threadContext.getInboundRequest());
    this.signatures = signatures;
    this.arguments = arguments;
  }

  @Override
  public @Nullable String getValue(AttributeKey key, ActiveRule rule) {
    if (key.kind != AttributeKey.Kind.ARG) {
      return super.getValue(key, rule);
    }
    Object value =
        arguments != null && key.argumentIndex < arguments.length
            ? arguments[key.argumentIndex]
            : null;
    return value == null ? null : value.toString();
  }

  @Override
  protected boolean matchesPattern(CallPattern pattern, ActiveRule rule) {
    return signatures.stream().anyMatch(((MethodPattern) pattern)::matches);
  }
}
