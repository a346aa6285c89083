package dev.weir.boot;

import dev.weir.config.RulesFile;
import dev.weir.config.RulesWatcher;
import dev.weir.config.hocon.InvalidRulesException;
import dev.weir.event.AgentLogger;
import dev.weir.event.HealthStatus;
import dev.weir.time.DaemonThreadFactory;
import dev.weir.weave.ModuleAccess;
import dev.weir.weave.WeaverWarmUpTask;
import java.io.File;
import java.io.IOException;
import java.lang.instrument.Instrumentation;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** Starts Weir inside a JVM. */
public final class AgentStarter {
  private static final int INVALID_RULES_EXIT_STATUS = 2;
  private static final long DEFAULT_DEBOUNCE_MILLIS = 200;

  private static @Nullable Path watchedRulesPath;

  private AgentStarter() {}

  public static void start(
      @Nullable String argument, File agentJar, Instrumentation instrumentation)
      throws IOException, ReflectiveOperationException {
    if (JdkToolDetector.isRunningTool(agentJar)) {
      return;
    }
    if (!ModuleAccess.defineBridge(instrumentation)) {
      AgentLogger.warn(
          ("Weir is already running in this JVM"
                  + (watchedRulesPath == null ? "" : " with " + watchedRulesPath))
              + ("; ignoring the second -javaagent, which names "
                  + resolveRulesFile(argument, agentJar)));
      return;
    }
    new DaemonThreadFactory("warm-up").newThread(new WeaverWarmUpTask()).start();
    RulesFile file = new RulesFile(resolveRulesFile(argument, agentJar).toPath());
    AgentRuntime runtime = new AgentRuntime(instrumentation, agentJar, file.getPath());
    try {
      runtime.start(file.read());
    } catch (InvalidRulesException e) {
      handleInvalidRules(e);
    }
    startWatcher(file, runtime);
  }

  /** Returns the path of the rules file, or null if Weir is not running in this JVM. */
  static @Nullable Path getWatchedRulesPath() {
    return watchedRulesPath;
  }

  static void startWatcher(RulesFile file, AgentRuntime runtime) {
    watchedRulesPath = file.getPath();
    long debounceMillis = Math.max(1, Long.getLong("weir.settle-ms", DEFAULT_DEBOUNCE_MILLIS));
    new RulesWatcher(file, debounceMillis, runtime).start();
  }

  static File resolveRulesFile(@Nullable String argument, File agentJar) {
    for (String path :
        new String[] {argument, System.getProperty("weir.rules"), System.getenv("WEIR_RULES")}) {
      if (path != null && !path.isEmpty()) {
        return new File(path).getAbsoluteFile();
      }
    }
    return new File(agentJar.getParentFile(), "rules.conf");
  }

  @SuppressWarnings("SystemExitOutsideMain") // Runs in premain, before the application starts.
  private static void handleInvalidRules(InvalidRulesException exception) {
    String details = String.valueOf(exception.getMessage());
    if ("run".equalsIgnoreCase(System.getProperty("weir.on-bad-rules", "").trim())) {
      HealthStatus.recordReloadRejected(
          HealthStatus.Source.FILE, "starting with no rules, until the file is fixed:", details);
      return;
    }
    AgentLogger.error(
        "startup aborted: the rules file is invalid; fix the errors below, or set -Dweir.on-bad-rules=run to start without rules:",
        details);
    System.exit(INVALID_RULES_EXIT_STATUS);
  }
}
