package dev.weir;

import static org.assertj.core.api.Assertions.assertThatNoException;

import java.io.File;
import java.nio.file.Files;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Keeps the fuzzers working between runs of the {@code fuzz} profile. */
class FuzzerSeedsTest {
  /** Each directory is named after its fuzzer. */
  static File[] listSeedDirectories() {
    return new File("src/test/resources/seeds").listFiles();
  }

  @ParameterizedTest
  @MethodSource("listSeedDirectories")
  void eachFuzzerPassesOnItsSeeds(File directory) throws Exception {
    var fuzzer =
        Class.forName("dev.weir." + directory.getName())
            .getMethod("fuzzerTestOneInput", byte[].class);
    for (File seed : directory.listFiles()) {
      byte[] input = Files.readAllBytes(seed.toPath());
      assertThatNoException().as("%s", seed).isThrownBy(() -> fuzzer.invoke(null, input));
    }
  }
}
