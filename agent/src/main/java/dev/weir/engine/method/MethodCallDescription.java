package dev.weir.engine.method;

import dev.weir.engine.plan.CallDescription;
import dev.weir.rule.Rule;
import dev.weir.rule.TargetType;
import dev.weir.rule.match.CallMatcher;
import dev.weir.rule.match.CallPattern;
import dev.weir.rule.match.MethodPattern;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A method call, identified only by its signature, because the application's classes are not
 * available.
 */
final class MethodCallDescription implements CallDescription {
  private final MethodPattern method;
  private final List<String> parameterTypes;

  /** Throws {@link IllegalArgumentException} with a usage hint if {@code text} is invalid. */
  MethodCallDescription(String text) {
    method = new MethodPattern(text);
    String signature = method.toString();
    String types =
        signature.contains("(")
            ? signature.substring(signature.indexOf('(') + 1, signature.length() - 1)
            : "";
    parameterTypes =
        types.isEmpty() ? Collections.emptyList() : Arrays.asList(types.split(", ", -1));
  }

  @Override
  public TargetType getTarget() {
    return MethodTarget.INSTANCE;
  }

  @Override
  public boolean isMatchedBy(Rule rule) {
    return matchesAny(rule.selector.patterns) && !matchesAny(rule.selector.exclusions);
  }

  private boolean matchesAny(List<CallPattern> patterns) {
    return MethodPattern.anyMatches(
        patterns, Collections.singleton(method.typePattern), method.namePattern, parameterTypes);
  }

  @Override
  public boolean isSelectedBy(CallMatcher matcher) {
    return matchesAny(matcher.patterns);
  }

  @Override
  public @Nullable String describeNearMiss(Rule rule) {
    for (CallPattern candidate : rule.selector.patterns) {
      MethodPattern pattern = (MethodPattern) candidate;
      if (pattern.matchesType(method.typePattern) && pattern.matchesName(method.namePattern)) {
        return "it covers the overload " + pattern + "; give the call's types in full";
      }
      if (pattern.namePattern.equals(method.namePattern)
          && pattern.matchesParameters(parameterTypes)) {
        return "it would if " + pattern.typePattern + " is a supertype of " + method.typePattern;
      }
    }
    return null;
  }

  @Override
  public String toString() {
    return method.typePattern
        + "."
        + method.namePattern
        + "("
        + String.join(", ", parameterTypes)
        + ")";
  }
}
