package dev.weir.discovery;

import dev.weir.rule.TargetType;
import dev.weir.rule.text.HoconWriter;
import dev.weir.rule.text.TextFormat;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** Generates a commented rules file from the observed endpoints. */
final class RulesFileGenerator {
  static final int MAX_ROUTES = 100;

  private final List<ObservedEndpoint> endpoints;

  /**
   * Path prefixes followed by more distinct words than routes would have, such as names, slugs or
   * file names.
   */
  private final Set<List<String>> highCardinalityPrefixes = new HashSet<>();

  private int omittedRouteCount;

  RulesFileGenerator(List<ObservedEndpoint> endpoints) {
    this.endpoints = endpoints;
    for (ObservedEndpoint endpoint : endpoints) {
      for (int i = 1; i < endpoint.parts.size(); i++) {
        if (endpoint.parts.get(i).equals(PathSegments.ANY_LITERAL) && endpoint.hasValidTraffic()) {
          highCardinalityPrefixes.add(endpoint.parts.subList(0, i));
        }
      }
    }
  }

  String generateText(long observedNanos, boolean overflowed) {
    List<SuggestedRule> suggestions = new ArrayList<>();
    for (TargetType target : listTargets()) {
      List<SuggestedRule> targetSuggestions = suggestRules(target);
      targetSuggestions.sort(Comparator.comparing(rule -> rule.pattern));
      suggestions.addAll(targetSuggestions);
    }
    List<String> rules = new ArrayList<>();
    Set<String> names = new HashSet<>();
    for (SuggestedRule suggestion : suggestions) {
      String name = suggestion.generateName();
      for (int suffix = 2; !names.add(name); suffix++) {
        name = suggestion.generateName() + "-" + suffix;
      }
      rules.add(suggestion.toHocon(name));
    }
    return formatHeader(observedNanos, rules.isEmpty(), overflowed)
        + HoconWriter.formatMultiline("rules {", rules, "}\n");
  }

  /** Returns the observed target types: servers first, and HTTP before other protocols. */
  private List<TargetType> listTargets() {
    return endpoints.stream()
        .map(endpoint -> endpoint.target)
        .distinct()
        .sorted(
            Comparator.comparing((TargetType target) -> !target.isServer())
                .thenComparing(target -> !target.isHttp())
                .thenComparing(TargetType::toString))
        .collect(Collectors.toList());
  }

  private String formatHeader(long observedNanos, boolean empty, boolean overflowed) {
    String observedDuration = TextFormat.formatApproximateDuration(observedNanos);
    if (empty) {
      return "# Weir has seen no traffic in "
          + observedDuration
          + ". Use the app, and ask again.\n";
    }
    return ("# Drafted by Weir from " + observedDuration + " of traffic. Each value is at least ")
        + (SuggestedRule.HEADROOM_FACTOR + " times the peak that was seen.\n")
        + "# The rules only observe. Once one has been through your busiest time with no unacceptable\n"
        + "# rejections, change its mode to enforce.\n"
        + (omittedRouteCount > 0
            ? "# Left out: "
                + TextFormat.formatCount(omittedRouteCount, "lower-traffic route")
                + ".\n"
            : "")
        + (overflowed
            ? "# Left out: hosts or databases past the first "
                + EndpointRegistry.MAX_ADDRESSES
                + ".\n"
            : "");
  }

  private List<SuggestedRule> suggestRules(TargetType target) {
    Map<List<String>, Long> callCounts = new HashMap<>();
    for (ObservedEndpoint endpoint : endpoints) {
      if (endpoint.target == target && endpoint.hasValidTraffic()) {
        callCounts.merge(toPattern(endpoint), endpoint.peaks.getCallCount(), Long::sum);
      }
    }
    int maxRules = target.isServer() ? MAX_ROUTES : callCounts.size();
    omittedRouteCount += Math.max(0, callCounts.size() - maxRules);
    List<SuggestedRule> suggestions = new ArrayList<>();
    callCounts.entrySet().stream()
        .sorted(Map.Entry.comparingByValue(Comparator.reverseOrder()))
        .limit(maxRules)
        .forEach(entry -> suggestions.add(new SuggestedRule(target, entry.getKey(), endpoints)));
    return suggestions;
  }

  private List<String> toPattern(ObservedEndpoint endpoint) {
    List<String> pattern = new ArrayList<>(endpoint.parts);
    for (int i = 1; i < pattern.size(); i++) {
      if (!pattern.get(i).equals(PathSegments.REMAINDER)
          && highCardinalityPrefixes.contains(endpoint.parts.subList(0, i))) {
        pattern.set(i, PathSegments.ID);
      }
    }
    return pattern;
  }
}
