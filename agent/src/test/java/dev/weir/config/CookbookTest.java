package dev.weir.config;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.config.hocon.InvalidRulesException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class CookbookTest extends AbstractRulesFileTest {
  static Stream<String> listSnippets() throws IOException {
    return Pattern.compile("(?s)```hocon\\R(.*?)```")
        .matcher(Files.readString(Path.of("..", "docs", "cookbook.md")))
        .results()
        .map(snippet -> snippet.group(1));
  }

  @ParameterizedTest(name = "snippet {index}")
  @MethodSource("listSnippets")
  void snippetIsValid(String snippet) throws InvalidRulesException {
    assertThat(directory.read(snippet).rules).isNotEmpty();
  }
}
