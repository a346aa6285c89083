package dev.weir.harness;

import java.nio.file.Path;

/** Locates the programs that {@code test.sh} installs with micromamba. */
final class CondaEnvironments {
  private CondaEnvironments() {}

  /** Returns the path of {@code programName} in {@code environmentName}, which may not exist. */
  static Path getProgram(String environmentName, String programName) {
    String userHome = System.getenv().getOrDefault("HOME", System.getProperty("user.home"));
    return Path.of(userHome, ".cache/weir", environmentName, "bin", programName);
  }
}
