package dev.weir.boot;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.weir.event.InternalErrors;
import dev.weir.rule.Rule;
import dev.weir.rule.RuleSet;
import dev.weir.time.AgentScheduler;
import java.io.DataInputStream;
import java.io.File;
import java.io.IOException;
import java.util.Collections;
import java.util.HashSet;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;

/**
 * Runs static initializers ahead of the calls that would trigger them. An initializer that
 * overflows an application thread's stack leaves its class unusable for the life of the JVM.
 */
final class ClassPreinitializer {
  private static final long STARTUP_DELAY_NANOS = 2_000_000_000L;

  /** Group 1 is the class. Group 2 is its adapter's package, or else its top-level package. */
  private static final String CLASS_ENTRY_REGEX = "(dev/weir/((?:adapter/)?\\w+)/.+)\\.class";

  /** Loaded only by the reload that needs them or, if typed, by their library's first call. */
  private static final String ON_DEMAND_CLASS_REGEX =
      ".*/(DiscoveryRules|CallMetricsRecorder|typed/.*)";

  private final File agentJar;
  private final Set<String> initializedPackages = new HashSet<>();

  ClassPreinitializer(File agentJar) {
    this.agentJar = agentJar;
  }

  /**
   * Defers initialization, so that application startup neither competes with it for CPU nor links a
   * lambda for it.
   */
  void scheduleInitialization(RuleSet rules, AgentScheduler scheduler) {
    scheduler.schedule(
        STARTUP_DELAY_NANOS,
        new Runnable() {
          @Override
          public void run() {
            scheduler.workerExecutor.execute(() -> initializeClasses(rules));
          }
        });
  }

  /** Skips the HTTP client adapters, whose initializers require the client libraries. */
  synchronized void initializeClasses(RuleSet rules) {
    Set<String> packages = new HashSet<>();
    for (Rule rule : rules.rules) {
      Collections.addAll(packages, "engine", "guard", "rule", "event", "weave");
      if (rule.selector.target.runsApplicationCode()) {
        packages.add("adapter/method");
      }
      if (rule.needsJdbcInstrumentation()) {
        packages.add("adapter/jdbc");
      }
    }
    packages.removeAll(initializedPackages);
    if (!initializedPackages.addAll(packages)) {
      return;
    }
    Pattern entryPattern = Pattern.compile(CLASS_ENTRY_REGEX);
    try (ZipFile jar = new ZipFile(agentJar)) {
      for (ZipEntry entry : Collections.list(jar.entries())) {
        Matcher matcher = entryPattern.matcher(entry.getName());
        if (matcher.find()
            && packages.contains(matcher.group(2))
            && !matcher.group(1).matches(ON_DEMAND_CLASS_REGEX)
            && hasStaticInitializer(jar, entry)) {
          initializeClass(matcher.group(1).replace('/', '.'));
        }
      }
    } catch (IOException | ClassNotFoundException | LinkageError e) {
      InternalErrors.report("initializing classes", e);
    }
  }

  private static void initializeClass(String className) throws ClassNotFoundException {
    try {
      Class.forName(className);
    } catch (NoClassDefFoundError e) {
      // On a JVM without java.sql, no call reaches the classes that need it.
    }
  }

  private static boolean hasStaticInitializer(ZipFile jar, ZipEntry entry) throws IOException {
    byte[] classBytes = new byte[(int) entry.getSize()];
    new DataInputStream(jar.getInputStream(entry)).readFully(classBytes);
    return new String(classBytes, ISO_8859_1).contains("<clinit>");
  }
}
