package dev.weir.adapter.method;

import dev.weir.event.AgentLogger;
import dev.weir.rule.AttributeKey;
import dev.weir.rule.FallbackSpec;
import dev.weir.rule.PrioritySpec;
import dev.weir.rule.Rule;
import dev.weir.rule.match.CallPattern;
import dev.weir.rule.match.MethodIndex;
import dev.weir.rule.match.MethodPattern;
import dev.weir.rule.match.MethodSignature;
import dev.weir.weave.AdviceMode;
import dev.weir.weave.TypeInstrumentation;
import dev.weir.weave.type.ClassFileScanner;
import dev.weir.weave.type.TypeHierarchyResolver;
import dev.weir.weave.type.TypeInfo;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Selects the methods that one version of the {@code method} rules matches. */
public final class MethodRuleInstrumentation implements TypeInstrumentation {
  private static final int MAX_LISTED_METHODS = 40;
  private static final int MAX_TYPES_READ = 16;

  /**
   * The purpose of a pattern. Methods matched for a role other than {@code GUARD} only need to be
   * identified.
   */
  private enum Role {
    GUARD,
    EXCLUDE,
    PRIORITIZE
  }

  /** What one pattern of one rule requires of the weaver. */
  private static final class WeavingRequirement {
    final String ruleName;

    final Role role;

    final AdviceMode adviceMode;
    final @Nullable FallbackSpec fallback;

    WeavingRequirement(
        String ruleName, Role role, AdviceMode adviceMode, @Nullable FallbackSpec fallback) {
      this.ruleName = ruleName;
      this.role = role;
      this.adviceMode = adviceMode;
      this.fallback = fallback;
    }
  }

  private final GuardedMethodRegistry methodRegistry;
  private final MethodIndex<WeavingRequirement> requirements = new MethodIndex<>();
  private final Set<List<?>> requirementKeys = new HashSet<>();
  private final Set<String> namedTypes = new HashSet<>();

  /** The requirements that the previous version of the rules did not have. */
  private final MethodIndex<WeavingRequirement> newRequirements = new MethodIndex<>();

  private boolean hasNewRequirements;

  /**
   * The base classes retransformed for this version because a subclass inherits a matched method.
   */
  private final Set<String> retransformedBaseClasses = ConcurrentHashMap.newKeySet();

  private final Set<String> warnedPatterns;

  public MethodRuleInstrumentation(
      List<Rule> rules,
      GuardedMethodRegistry methodRegistry,
      @Nullable MethodRuleInstrumentation previous) {
    this.methodRegistry = methodRegistry;
    warnedPatterns = previous == null ? ConcurrentHashMap.newKeySet() : previous.warnedPatterns;
    for (Rule rule : rules) {
      addRequirement(
          rule.selector.patterns,
          new WeavingRequirement(
              rule.name, Role.GUARD, getRequiredMode(rule), rule.executionPolicy.fallback),
          previous);
      addRequirement(
          rule.selector.exclusions,
          new WeavingRequirement(rule.name, Role.EXCLUDE, AdviceMode.LEAN, null),
          previous);
      PrioritySpec priorities = rule.getPriorities();
      if (priorities != null) {
        WeavingRequirement priorityRequirement =
            new WeavingRequirement(rule.name, Role.PRIORITIZE, AdviceMode.LEAN, null);
        addRequirement(priorities.shedFirst.patterns, priorityRequirement, previous);
        addRequirement(priorities.shedLast.patterns, priorityRequirement, previous);
      }
    }
  }

  private static AdviceMode getRequiredMode(Rule rule) {
    if (!rule.executionPolicy.isEmpty()) {
      return AdviceMode.REPLAYABLE;
    }
    for (AttributeKey key : rule.listKeys()) {
      if (key.kind == AttributeKey.Kind.ARG) {
        return AdviceMode.FULL;
      }
    }
    return AdviceMode.LEAN;
  }

  private void addRequirement(
      List<CallPattern> patterns,
      WeavingRequirement requirement,
      @Nullable MethodRuleInstrumentation previous) {
    // A fallback is validated during weaving, so a new fallback requires retransformation.
    String fallbackRuleName = requirement.fallback == null ? "" : requirement.ruleName;
    for (CallPattern pattern : patterns) {
      List<?> key =
          Arrays.asList(
              pattern,
              requirement.role,
              requirement.adviceMode,
              fallbackRuleName,
              requirement.fallback);
      requirements.add((MethodPattern) pattern, requirement);
      requirementKeys.add(key);
      namedTypes.add(((MethodPattern) pattern).typePattern);
      if (previous == null || !previous.requirementKeys.contains(key)) {
        newRequirements.add((MethodPattern) pattern, requirement);
        hasNewRequirements = true;
      }
    }
  }

  /** Returns whether loaded classes may need retransformation for this version. */
  public boolean hasNewRequirements() {
    return hasNewRequirements;
  }

  @Override
  public boolean requiresRetransform(String className) {
    return !newRequirements.findByClass(className).isEmpty();
  }

  @Override
  public boolean matchesType(String className) {
    return !requirements.findByClass(className).isEmpty();
  }

  @Override
  public boolean includesJdkClass(String className) {
    return false;
  }

  @Override
  public boolean mayMatch(
      String className, ClassFileScanner file, TypeHierarchyResolver typeResolver) {
    boolean mayMatch =
        (file.mayInheritInterfaceMethods() && mayNameAbstractType(typeResolver))
            || !requirements.findByClass(className).isEmpty();
    for (int i = 0; !mayMatch && i < file.methodNames.size(); i++) {
      mayMatch = requirements.hasMethodName(file.methodNames.get(i));
    }
    return mayMatch;
  }

  /**
   * Only an abstract type lets a class that declares none of the named methods inherit an
   * implementation for one.
   */
  private boolean mayNameAbstractType(TypeHierarchyResolver typeResolver) {
    if (namedTypes.size() > MAX_TYPES_READ) {
      return true;
    }
    for (String name : namedTypes) {
      TypeInfo namedType = name.contains("*") ? null : typeResolver.findTypeBySourceName(name);
      if (namedType == null ? name.contains("*") : namedType.isAbstract) {
        return true;
      }
    }
    return false;
  }

  @Override
  public void collectJoinPoints(
      TypeInfo type, TypeHierarchyResolver typeResolver, JoinPointCollector collector) {
    for (TypeInfo namedType : typeResolver.getHierarchy(type)) {
      for (MethodIndex.Entry<WeavingRequirement> entry : requirements.findByClass(namedType.name)) {
        List<TypeInfo.MethodInfo> matches =
            findMatchingMethods(entry.pattern, namedType, typeResolver);
        for (TypeInfo.MethodInfo declared : matches) {
          registerImplementation(type, namedType, declared, typeResolver, collector);
        }
        if (matches.isEmpty() && namedType == type && entry.pattern.hasExactType()) {
          warnMethodNotFound(entry, type);
        }
      }
    }
    for (TypeInfo.MethodInfo method : type.methods) {
      GuardedMethodAdvice advice =
          method.hasSourceBody() ? methodRegistry.findAdvice(method) : null;
      AdviceMode adviceMode = advice == null ? null : findRequiredMode(advice);
      if (advice != null && adviceMode != null) {
        collector.addJoinPoint(method, advice, adviceMode);
        registerFallbacks(method, advice, typeResolver);
      }
    }
  }

  /**
   * On a class, {@code *} matches only declared methods, not those inherited from a framework base
   * class.
   */
  private static List<TypeInfo.MethodInfo> findMatchingMethods(
      MethodPattern pattern, TypeInfo namedType, TypeHierarchyResolver typeResolver) {
    boolean includesInherited = namedType.isInterface || pattern.namePattern.indexOf('*') < 0;
    List<TypeInfo.MethodInfo> matches = new ArrayList<>();
    for (TypeInfo owner : typeResolver.getHierarchy(namedType)) {
      for (TypeInfo.MethodInfo method : owner.methods) {
        if ((owner == namedType || (includesInherited && method.isOverridable()))
            && method.isSourceMethod()
            && pattern.matchesName(method.name)
            && pattern.matchesParameters(method.getParameterTypes())) {
          matches.add(method);
        }
      }
    }
    return matches;
  }

  private void registerImplementation(
      TypeInfo type,
      TypeInfo namedType,
      TypeInfo.MethodInfo declared,
      TypeHierarchyResolver typeResolver,
      JoinPointCollector collector) {
    TypeInfo.MethodInfo implementation =
        MethodResolver.resolveImplementation(type, declared, typeResolver);
    if (implementation == null) {
      return;
    }
    MethodSignature signature =
        new MethodSignature(namedType.name, declared.name, declared.getParameterTypes());
    if (implementation.owner == type) {
      methodRegistry.registerSignature(implementation, signature, null);
    } else if (!typeResolver.getHierarchyNames(implementation.owner).contains(namedType.name)
        && !TypeHierarchyResolver.isJdkName(implementation.owner.name)) {
      boolean isNewName = methodRegistry.registerSignature(implementation, signature, type.name);
      if (retransformedBaseClasses.add(implementation.owner.name) || isNewName) {
        collector.requestRetransform(implementation.owner.name);
      }
    }
  }

  private void registerFallbacks(
      TypeInfo.MethodInfo method, GuardedMethodAdvice advice, TypeHierarchyResolver typeResolver) {
    List<WeavingRequirement> found = requirements.find(advice.getAllSignatures());
    Set<String> excludingRules = new HashSet<>();
    for (WeavingRequirement requirement : found) {
      if (requirement.role == Role.EXCLUDE) {
        excludingRules.add(requirement.ruleName);
      }
    }
    for (WeavingRequirement requirement : found) {
      if (requirement.fallback != null) {
        advice.fallbacks.register(
            requirement.ruleName,
            requirement.fallback,
            method,
            typeResolver,
            !excludingRules.contains(requirement.ruleName));
      }
    }
  }

  private @Nullable AdviceMode findRequiredMode(GuardedMethodAdvice advice) {
    AdviceMode adviceMode = null;
    for (WeavingRequirement requirement : requirements.find(advice.getAllSignatures())) {
      if (requirement.role == Role.GUARD
          && (adviceMode == null || requirement.adviceMode.compareTo(adviceMode) > 0)) {
        adviceMode = requirement.adviceMode;
      }
    }
    AdviceMode minimumMode = advice.getMinimumMode();
    return adviceMode != null && adviceMode.compareTo(minimumMode) < 0 ? minimumMode : adviceMode;
  }

  private void warnMethodNotFound(MethodIndex.Entry<WeavingRequirement> entry, TypeInfo type) {
    if (!warnedPatterns.add(entry.value.ruleName + " " + entry.pattern)) {
      return;
    }
    Set<String> declaredSignatures = new TreeSet<>();
    for (TypeInfo.MethodInfo method : type.methods) {
      if (method.isSourceMethod()) {
        declaredSignatures.add(
            method.name
                + "("
                + String.join(", ", method.getParameterTypes()).replace("java.lang.", "")
                + ")");
      }
    }
    List<String> listedSignatures =
        new ArrayList<>(declaredSignatures)
            .subList(0, Math.min(MAX_LISTED_METHODS, declaredSignatures.size()));
    AgentLogger.warn(
        "rule '"
            + entry.value.ruleName
            + "' names "
            + entry.pattern
            + ", but "
            + type.name
            + " has no such method; it has "
            + (declaredSignatures.isEmpty() ? "none" : String.join(", ", listedSignatures))
            + (declaredSignatures.size() > listedSignatures.size() ? " and more" : ""));
  }
}
