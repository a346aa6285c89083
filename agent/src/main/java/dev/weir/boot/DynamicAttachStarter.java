package dev.weir.boot;

import dev.weir.cli.attach.AttachResultChannel;
import dev.weir.cli.attach.AttachResultChannel.AttachResult;
import dev.weir.config.RulesFile;
import dev.weir.config.hocon.InvalidRulesException;
import dev.weir.event.AgentLogger;
import dev.weir.event.InternalErrors;
import dev.weir.rule.RuleSet;
import dev.weir.weave.ModuleAccess;
import java.io.File;
import java.io.IOException;
import java.lang.instrument.Instrumentation;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** Starts Weir in a running JVM. No failure here stops the application. */
public final class DynamicAttachStarter {
  private DynamicAttachStarter() {}

  public static void start(
      @Nullable String agentArgument, File agentJar, Instrumentation instrumentation) {
    String argument = agentArgument == null ? "" : agentArgument;
    AttachResult result;
    try {
      result =
          attach(
              AgentStarter.resolveRulesFile(AttachResultChannel.parseRulesFile(argument), agentJar)
                  .toPath(),
              agentJar,
              instrumentation);
    } catch (InvalidRulesException e) {
      result = AttachResult.ofInvalidRules(e.getMessage());
    } catch (IOException | ReflectiveOperationException | RuntimeException | Error e) {
      InternalErrors.report("attaching", e);
      result = AttachResult.ofFailure(e.getClass().getName() + " in Weir; see the JVM's log");
    }
    if (!AttachResultChannel.sendResult(argument, result)) {
      AgentLogger.warn("attach: " + result);
    }
  }

  private static AttachResult attach(Path path, File agentJar, Instrumentation instrumentation)
      throws InvalidRulesException, IOException, ReflectiveOperationException {
    Path watchedPath = AgentStarter.getWatchedRulesPath();
    if (watchedPath != null && !isSameFile(watchedPath, path)) {
      return AttachResult.ofFailure(
          "Weir already runs there with "
              + watchedPath
              + "; edit that file, and it applies at once");
    }
    RulesFile file = new RulesFile(path);
    RuleSet rules = file.read();
    if (watchedPath != null) {
      return AttachResult.ofSuccess(
          "Weir already runs there with " + watchedPath + "; nothing has changed");
    }
    if (!ModuleAccess.defineBridge(instrumentation)) {
      return AttachResult.ofFailure("another copy of Weir already runs there");
    }
    AgentRuntime runtime = new AgentRuntime(instrumentation, agentJar, path);
    try {
      return AttachResult.ofSuccess(runtime.start(rules));
    } finally {
      AgentStarter.startWatcher(file, runtime);
    }
  }

  private static boolean isSameFile(Path first, Path second) throws IOException {
    return first.equals(second)
        || (Files.exists(first) && Files.exists(second) && Files.isSameFile(first, second));
  }
}
