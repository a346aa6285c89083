package dev.weir.boot;

import dev.weir.config.RulesWatcher;
import dev.weir.config.hocon.InvalidRulesException;
import dev.weir.config.remote.RemoteRulesCoordinator;
import dev.weir.engine.Engine;
import dev.weir.engine.RuleSetDiff;
import dev.weir.event.AgentLogger;
import dev.weir.event.HealthStatus;
import dev.weir.event.InternalErrors;
import dev.weir.rule.RuleSet;
import dev.weir.time.AgentScheduler;
import dev.weir.time.Clock;
import dev.weir.time.DaemonThreadFactory;
import dev.weir.time.SystemClock;
import java.io.File;
import java.lang.instrument.Instrumentation;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** Activates each version of the rules. */
final class AgentRuntime implements RulesWatcher.Listener {
  private final Path rulesPath;
  private final Engine engine;
  private final AdapterInstaller adapterInstaller;
  private final MonitoringLifecycle monitoringLifecycle;
  private final RedisLifecycle redisLifecycle;
  private final ClassPreinitializer preinitializer;
  private RuleSet activeRules = RuleSet.EMPTY;

  /**
   * Once the file has named a remote source, all changes are serialized through this coordinator.
   */
  private @Nullable RemoteRulesCoordinator remoteCoordinator;

  AgentRuntime(Instrumentation instrumentation, File agentJar, Path rulesPath) {
    this.rulesPath = rulesPath;
    preinitializer = new ClassPreinitializer(agentJar);
    SystemClock clock = new SystemClock();
    AgentScheduler scheduler = new AgentScheduler();
    scheduler.scheduleWithFixedDelay(Clock.COARSE_RESOLUTION_NANOS, clock);
    engine = new Engine(clock, scheduler);
    adapterInstaller = new AdapterInstaller(engine, instrumentation);
    monitoringLifecycle = new MonitoringLifecycle(engine, rulesPath);
    redisLifecycle = new RedisLifecycle(engine);
    Runnable flushTask =
        new Runnable() {
          @Override
          public void run() {
            engine.flushLog();
          }
        };
    Runtime.getRuntime().addShutdownHook(new DaemonThreadFactory("shutdown").newThread(flushTask));
  }

  /** Activates the initial {@code rules} and returns the logged startup message. */
  String start(RuleSet rules) {
    applyRules(rules, false);
    String startupMessage = LifecycleMessages.formatStartup(rulesPath, rules);
    AgentLogger.info(startupMessage);
    if (rules.remote != null) {
      getRemoteCoordinator().startFetching(rules);
    }
    return startupMessage;
  }

  @Override
  public void onRulesChanged(RuleSet rules) {
    if (remoteCoordinator == null && rules.remote == null) {
      reload(HealthStatus.Source.FILE, rules);
      return;
    }
    try {
      getRemoteCoordinator().onFileChanged(rules);
    } catch (InvalidRulesException e) {
      onRulesRejected(e);
    }
  }

  private RemoteRulesCoordinator getRemoteCoordinator() {
    if (remoteCoordinator == null) {
      remoteCoordinator = new RemoteRulesCoordinator(this::reload);
    }
    return remoteCoordinator;
  }

  private void reload(HealthStatus.Source source, RuleSet rules) {
    try {
      RuleSet previousRules = activeRules;
      String sourceName =
          source == HealthStatus.Source.REMOTE && rules.remote != null
              ? rules.remote.location.toString()
              : rulesPath.toString();
      HealthStatus.recordReloadApplied(
          source,
          LifecycleMessages.formatReload(
              sourceName, previousRules, rules, applyRules(rules, true)));
    } catch (RuntimeException | Error e) {
      InternalErrors.report("reloading", e);
    }
  }

  @Override
  public void onRulesRejected(InvalidRulesException exception) {
    HealthStatus.recordReloadRejected(
        HealthStatus.Source.FILE,
        "reload rejected; the rules in force stay:",
        String.valueOf(exception.getMessage()));
  }

  /**
   * Weaves first, because that is slow and changes no behavior, and then switches the rules
   * atomically.
   */
  private RuleSetDiff applyRules(RuleSet rules, boolean isReload) {
    monitoringLifecycle.configureLogAndAlerts(rules.monitoring);
    redisLifecycle.configure(rules.getEffectiveRedis());
    adapterInstaller.installAdapters(rules);
    if (isReload) {
      preinitializer.initializeClasses(rules);
      redisLifecycle.awaitConnection();
    } else {
      preinitializer.scheduleInitialization(rules, engine.scheduler);
    }
    RuleSetDiff changes = engine.applyRules(rules);
    adapterInstaller.rebindMethods();
    redisLifecycle.disconnectIfUnused();
    activeRules = rules;
    monitoringLifecycle.configureAdminServer(rules.monitoring.admin);
    return changes;
  }
}
