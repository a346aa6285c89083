package dev.weir.harness;

import static org.assertj.core.api.Assertions.assertThat;

import com.example.fixture.FixtureMain;
import com.example.fixture.LatchControl;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.rmi.Remote;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;

/** A fixture that runs under the agent in a forked JVM, with its RMI stubs. */
public final class ForkedApp<T extends Remote> implements AutoCloseable {
  /**
   * Shortens the reload debounce, which is unnecessary when a test replaces the file atomically.
   */
  public static final String SHORT_DEBOUNCE_OPTION = "-Dweir.settle-ms=2";

  /** The tests, and the fixtures that need JDK 25. */
  public static final Libraries TEST_CLASSES = Libraries.containing(ForkedApp.class);

  public final Jvm jvm;
  public final T remote;
  public final LatchControl latch;

  /** Waits until the fixture in {@code jvm} is ready. */
  public ForkedApp(Jvm jvm, Class<T> remoteInterface) throws Exception {
    this.jvm = jvm;
    String encodedStubs;
    try {
      encodedStubs =
          jvm.out.awaitEntry(FixtureMain.READY_PREFIX).substring(FixtureMain.READY_PREFIX.length());
    } catch (AssertionError e) {
      try (jvm) {
        throw e;
      }
    }
    try (var in =
        new ObjectInputStream(new ByteArrayInputStream(Base64.getDecoder().decode(encodedStubs)))) {
      remote = remoteInterface.cast(in.readObject());
      latch = (LatchControl) in.readObject();
    }
  }

  /**
   * Returns the JVM arguments that run {@code fixtureClass} with {@code options}. The class path
   * has only {@code libraries} and the fixtures, and the test classes if {@code fixtureClass} is
   * one.
   */
  public static List<String> buildArguments(
      List<String> options, Class<?> fixtureClass, Libraries... libraries) {
    var classPathEntries = new ArrayList<>(List.of(libraries));
    classPathEntries.add(Libraries.ofPaths(Jvm.FIXTURE_CLASSES));
    if (Libraries.containing(fixtureClass).equals(TEST_CLASSES)) {
      classPathEntries.add(TEST_CLASSES);
    }
    String classPath = Libraries.toClassPath(classPathEntries);
    var arguments = new ArrayList<>(options);
    arguments.addAll(
        List.of("-cp", classPath, FixtureMain.class.getName(), fixtureClass.getName()));
    return arguments;
  }

  /** Atomically replaces {@code rulesFile} with {@code rules} and waits until they are applied. */
  public void reloadRules(Path rulesFile, String rules) throws IOException, InterruptedException {
    Files.move(
        Files.writeString(rulesFile.resolveSibling("next.tmp"), rules),
        rulesFile,
        StandardCopyOption.ATOMIC_MOVE);
    assertThat(jvm.err.awaitEntry(" reload")).contains(" reloaded");
  }

  @Override
  public void close() {
    jvm.close();
  }
}
