package dev.weir.harness;

import static dev.weir.harness.Awaits.waitUntil;
import static dev.weir.harness.LoadGenerator.runInBackground;
import static org.assertj.core.api.Assertions.assertThat;

import com.example.fixture.LatchControl;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.rmi.Remote;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.extension.BeforeAllCallback;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.ExtensionContext.Namespace;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/**
 * A suite whose tests share one forked JVM. Each test loads its rules under unique names, because a
 * rule's state survives a reload that keeps its name.
 */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
public abstract class SharedAppSuite<T extends Remote> {
  private static final AtomicInteger RULE_COUNTER = new AtomicInteger();

  private final Jdk jdk;
  private final Class<T> remoteInterface;
  private ForkedApp<T> forkedApp;
  private Path directory;
  private ExtensionContext.Store sharedStore;

  @RegisterExtension
  final BeforeAllCallback storeLookup =
      context -> sharedStore = context.getParent().orElseThrow().getStore(Namespace.GLOBAL);

  protected T app;
  protected LatchControl latch;
  protected ProcessOutput log;

  protected SharedAppSuite(Jdk jdk, Class<T> remoteInterface) {
    this.jdk = jdk;
    this.remoteInterface = remoteInterface;
  }

  /**
   * Returns the JVM arguments that follow the agent option. May create files in {@code directory},
   * the JVM's working directory.
   */
  protected abstract List<String> getJvmArguments(Path directory) throws Exception;

  protected String getInitialRules() {
    return "rules {}";
  }

  /**
   * Returns a key with which suites nested in one class share a JVM, or null for a dedicated JVM.
   */
  protected Object getSharingKey() {
    return null;
  }

  @BeforeAll
  void setTempDirectory(@TempDir Path directory) {
    this.directory = directory;
  }

  // Not @BeforeAll, so that a missing JDK is reported for each skipped test.
  @BeforeEach
  void startAppIfNeeded() throws Exception {
    if (forkedApp == null) {
      forkedApp = getSharingKey() == null ? forkApp() : getOrForkSharedApp(getSharingKey());
      app = forkedApp.remote;
      latch = forkedApp.latch;
      log = forkedApp.jvm.err;
    }
  }

  private ForkedApp<T> forkApp() throws Exception {
    Files.writeString(getRulesFile(), getInitialRules());
    var command =
        new ArrayList<>(
            List.of(ForkedApp.SHORT_DEBOUNCE_OPTION, Jvm.createAgentOption(getRulesFile())));
    command.addAll(getJvmArguments(directory));
    return new ForkedApp<>(Jvm.start(jdk, directory, Map.of(), command), remoteInterface);
  }

  /**
   * The store closes the JVM after the last suite, so the JVM's directory must outlive this suite's
   * temporary directory.
   */
  @SuppressWarnings("unchecked")
  private ForkedApp<T> getOrForkSharedApp(Object key) throws Exception {
    if (sharedStore.get(key) == null) {
      directory =
          Files.createTempDirectory(Jvm.PROJECT_ROOT.resolve("agent-tests/target"), "shared");
      sharedStore.put(key, forkApp());
      sharedStore.put(sharedStore.get(key), directory);
    }
    directory = sharedStore.get(sharedStore.get(key), Path.class);
    return (ForkedApp<T>) sharedStore.get(key);
  }

  @AfterEach
  void resetLatchAndVerifyOutput() throws IOException {
    if (forkedApp != null) {
      forkedApp.latch.reset();
      forkedApp.jvm.assertNoUnexpectedOutput();
    }
  }

  @AfterAll
  void stopUnsharedApp() {
    if (forkedApp != null && getSharingKey() == null) {
      forkedApp.close();
    }
  }

  protected long getPid() {
    return forkedApp.jvm.getPid();
  }

  /** Replaces the content of the rules file with {@code rulesText} and waits for the reload. */
  protected void loadRulesText(String rulesText) throws IOException, InterruptedException {
    forkedApp.reloadRules(getRulesFile(), rulesText);
  }

  /** Replaces the file with one new rule, and returns its name. */
  protected String loadSingleRule(String settings) throws IOException, InterruptedException {
    String name = "rule-" + RULE_COUNTER.incrementAndGet();
    loadRulesText("trusted-proxies = []\nrules { " + name + " {\n" + settings + "\n} }");
    return name;
  }

  /** Starts {@code call} in the background and waits until it blocks on the latch. */
  protected <R> Future<R> startBlockedCall(Callable<R> call) throws IOException {
    int initialEntryCount = latch.getEntryCount();
    Future<R> result = runInBackground(call);
    awaitEntryCount(initialEntryCount + 1);
    return result;
  }

  protected void awaitEntryCount(int expectedCount) {
    waitUntil(
        () -> assertThat(latch.getEntryCount()).as("latch entry count").isEqualTo(expectedCount));
  }

  private Path getRulesFile() {
    return directory.resolve("rules.conf");
  }
}
