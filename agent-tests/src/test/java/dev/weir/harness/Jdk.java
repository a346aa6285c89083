package dev.weir.harness;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Pattern;

/** The JDKs that the agent is tested on. */
public enum Jdk {
  JDK_8(8),
  JDK_11(11),
  JDK_17(17),
  JDK_21(21),
  JDK_25(25);

  public final int version;

  Jdk(int version) {
    this.version = version;
  }

  Path getJavaExecutable() throws IOException {
    return getHome().resolve("bin/java");
  }

  /** Returns the JDK's home directory. If the JDK is missing, skips the test, or fails it in CI. */
  public Path getHome() throws IOException {
    String environmentVariable = "JAVA" + version + "_HOME";
    Optional<Path> home = Optional.ofNullable(System.getenv(environmentVariable)).map(Path::of);
    if (home.isEmpty()) {
      home = findInstalled();
    }
    MissingProgramException.throwUnless(
        home.isPresent(),
        "JDK " + version + " is missing: run ./test.sh, or set " + environmentVariable);
    return home.orElseThrow();
  }

  private Optional<Path> findInstalled() throws IOException {
    if (Runtime.version().feature() == version) {
      return Optional.of(Path.of(System.getProperty("java.home")));
    }
    Pattern versionPattern = Pattern.compile("JAVA_VERSION=\"(1\\.)?" + version + "[.\"]");
    for (File home :
        Objects.requireNonNullElse(new File("/usr/lib/jvm").listFiles(), new File[0])) {
      Path releaseFile = home.toPath().resolve("release");
      // A JRE has a release file too, but lacks the tools that some tests run.
      if (Files.exists(home.toPath().resolve("bin/javac"))
          && Files.exists(releaseFile)
          && versionPattern.matcher(Files.readString(releaseFile)).find()) {
        return Optional.of(home.toPath());
      }
    }
    return findCached();
  }

  /** Finds the JDK that {@code test.sh} installed with micromamba. */
  private Optional<Path> findCached() throws IOException {
    Path javac = CondaEnvironments.getProgram("jdk-" + version, "javac");
    return Files.exists(javac)
        ? Optional.of(javac.toRealPath().getParent().getParent())
        : Optional.empty();
  }
}
