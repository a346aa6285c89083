package dev.weir.boot;

import dev.weir.adapter.apache.ApacheHttpClientModule;
import dev.weir.adapter.channel.ChannelModule;
import dev.weir.adapter.executor.ExecutorModule;
import dev.weir.adapter.executor.HandoffModule;
import dev.weir.adapter.jdbc.JdbcModule;
import dev.weir.adapter.jdkhttpclient.JdkHttpClientModule;
import dev.weir.adapter.jdkhttpserver.JdkHttpServerModule;
import dev.weir.adapter.method.GuardedMethodRegistry;
import dev.weir.adapter.method.MethodRuleInstrumentation;
import dev.weir.adapter.okhttp.OkHttpModule;
import dev.weir.adapter.orm.OrmModule;
import dev.weir.adapter.servlet.ServletModule;
import dev.weir.adapter.urlconnection.UrlConnectionModule;
import dev.weir.config.TargetTypes;
import dev.weir.engine.Engine;
import dev.weir.engine.http.InboundTarget;
import dev.weir.engine.http.OutboundTarget;
import dev.weir.engine.method.MethodTarget;
import dev.weir.engine.plan.DiscoveryRules;
import dev.weir.engine.plan.GuardedTarget;
import dev.weir.event.OneTimeWarnings;
import dev.weir.rule.EnforcementMode;
import dev.weir.rule.Rule;
import dev.weir.rule.RuleSet;
import dev.weir.rule.TargetType;
import dev.weir.weave.LibraryTypeInstrumentation;
import dev.weir.weave.MethodPointcut;
import dev.weir.weave.TypeInstrumentation;
import dev.weir.weave.Weaver;
import java.lang.instrument.Instrumentation;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Installs each adapter when a rule first needs it. Adapters are never uninstalled, because they
 * may have calls in flight.
 */
final class AdapterInstaller {
  private final Engine engine;
  private final Instrumentation instrumentation;
  private final Weaver weaver;
  private final Set<TargetType> installedTargets = new HashSet<>();
  private final List<MethodPointcut> appliedPointcuts = new ArrayList<>();

  /** Pointcuts not yet applied to loaded classes. They remain here if a reload fails. */
  private final List<MethodPointcut> pendingPointcuts = new ArrayList<>();

  private @Nullable ExecutorModule executorModule;
  private boolean hasAttemptModules;
  private boolean hasChannelModule;
  private @Nullable JdbcModule jdbcModule;
  private @Nullable GuardedMethodRegistry methodRegistry;
  private @Nullable MethodRuleInstrumentation methodInstrumentation;

  AdapterInstaller(Engine engine, Instrumentation instrumentation) {
    this.engine = engine;
    this.instrumentation = instrumentation;
    weaver = new Weaver(instrumentation);
  }

  void installAdapters(RuleSet rules) {
    List<Rule> methodRules = new ArrayList<>();
    List<Rule> effectiveRules = new ArrayList<>(rules.rules);
    if (rules.isDiscovering()) {
      for (GuardedTarget target : TargetTypes.ALL) {
        if (target.supportsDiscovery()) {
          effectiveRules.add(DiscoveryRules.createRule(target));
        }
      }
    }
    for (Rule rule : effectiveRules) {
      if (rules.getEffectiveMode(rule) == EnforcementMode.OFF) {
        continue;
      }
      if (rule.selector.target == MethodTarget.INSTANCE) {
        methodRules.add(rule);
      } else {
        installTarget(rule.selector.target);
      }
      if (rule.needsJdbcInstrumentation() && (jdbcModule != null || isJdbcAvailable())) {
        if (jdbcModule == null) {
          jdbcModule = new JdbcModule(engine);
        }
        pendingPointcuts.addAll(jdbcModule.addPointcutsForRule(rule));
      }
      if (rule.tracksWrites() && executorModule == null) {
        installTarget(OutboundTarget.INSTANCE);
        executorModule = new ExecutorModule();
        pendingPointcuts.addAll(executorModule.pointcuts);
      }
      if (rule.tracksAttempts() && executorModule != null && !hasAttemptModules) {
        pendingPointcuts.addAll(new HandoffModule(executorModule).pointcuts);
        pendingPointcuts.addAll(OrmModule.createPointcuts());
        hasAttemptModules = true;
      }
      if (rule.mayInterrupt() && !hasChannelModule) {
        pendingPointcuts.addAll(new ChannelModule().pointcuts);
        hasChannelModule = true;
      }
      if (rule.tracksWrites() || !rules.exempt.isEmpty() || rule.readsInboundRequest()) {
        installTarget(InboundTarget.INSTANCE);
      }
    }
    List<MethodPointcut> allPointcuts = new ArrayList<>(appliedPointcuts);
    allPointcuts.addAll(pendingPointcuts);

    List<TypeInstrumentation> allInstrumentations = new ArrayList<>();
    List<TypeInstrumentation> addedInstrumentations = new ArrayList<>();
    if (!allPointcuts.isEmpty()) {
      allInstrumentations.add(new LibraryTypeInstrumentation(allPointcuts));
    }
    if (!pendingPointcuts.isEmpty()) {
      addedInstrumentations.add(new LibraryTypeInstrumentation(pendingPointcuts));
    }
    MethodRuleInstrumentation nextMethodInstrumentation = null;
    if (!methodRules.isEmpty()) {
      if (methodRegistry == null) {
        methodRegistry = new GuardedMethodRegistry(engine);
      }
      nextMethodInstrumentation =
          new MethodRuleInstrumentation(methodRules, methodRegistry, methodInstrumentation);
      allInstrumentations.add(nextMethodInstrumentation);
      if (nextMethodInstrumentation.hasNewRequirements()) {
        addedInstrumentations.add(nextMethodInstrumentation);
      }
    }
    weaver.apply(allInstrumentations, addedInstrumentations);
    methodInstrumentation = nextMethodInstrumentation;
    appliedPointcuts.addAll(pendingPointcuts);
    pendingPointcuts.clear();
  }

  private static boolean isJdbcAvailable() {
    try {
      Class.forName("java.sql.Statement");
      return true;
    } catch (ClassNotFoundException e) {
      OneTimeWarnings.warnOnce(
          "this JVM has no java.sql module, so there are no JDBC calls to guard");
      return false;
    }
  }

  private void installTarget(TargetType target) {
    if (installedTargets.contains(target)) {
      return;
    }
    List<MethodPointcut> pointcuts = new ArrayList<>();
    if (target == InboundTarget.INSTANCE) {
      pointcuts.addAll(new ServletModule(engine).pointcuts);
      pointcuts.addAll(new JdkHttpServerModule(engine).pointcuts);
    } else if (target == OutboundTarget.INSTANCE) {
      pointcuts.addAll(new UrlConnectionModule(engine, instrumentation).pointcuts);
      pointcuts.addAll(new JdkHttpClientModule(engine, instrumentation).pointcuts);
      pointcuts.addAll(new OkHttpModule(engine, instrumentation).pointcuts);
      pointcuts.addAll(ApacheHttpClientModule.createPointcuts(engine));
    }
    pendingPointcuts.addAll(pointcuts);
    installedTargets.add(target);
  }

  /** Woven methods cache their guard chains, so they must be rebound to the engine's new rules. */
  void rebindMethods() {
    if (methodRegistry != null) {
      methodRegistry.rebind();
    }
  }
}
