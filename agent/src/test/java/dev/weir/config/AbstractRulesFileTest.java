package dev.weir.config;

import java.nio.file.Path;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** Gives each test an empty directory for its rules files. */
public abstract class AbstractRulesFileTest {
  @TempDir Path tempDirectory;
  public RulesDirectory directory;

  @BeforeEach
  void createRulesDirectory() {
    directory = new RulesDirectory(tempDirectory);
  }

  public static String concatGenerated(int count, IntFunction<String> generator) {
    return IntStream.range(0, count).mapToObj(generator).collect(Collectors.joining());
  }
}
