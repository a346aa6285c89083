package dev.weir.testing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.nio.file.Files;
import java.nio.file.Path;

/** The external programs that tests run. */
public final class Programs {
  private Programs() {}

  /**
   * Skips the current test if {@code program} is missing. With {@code CI=true}, fails it instead.
   */
  public static void requireProgram(String program, String debianPackage) {
    boolean installed = Files.isExecutable(Path.of(program));
    String message = program + " is missing: run ./test.sh, or install " + debianPackage;
    assumeTrue(installed || "true".equals(System.getenv("CI")), message);
    assertThat(installed).as(message).isTrue();
  }
}
