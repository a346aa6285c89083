package dev.weir.rule.match;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weir.rule.SeededRandom;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class GlobTrieTest {
  private final SeededRandom random = new SeededRandom();

  @Test
  void findsSameMatchesAsRegexWithoutDuplicates() {
    for (int iteration = 0; iteration < 200; iteration++) {
      GlobTrie<Integer> trie = new GlobTrie<>();
      List<Pattern> regexes = new ArrayList<>();
      for (int i = 0; i < 30; i++) {
        String glob = random.pickSequence(7, "a", "b", "ab", "/", "*", "*");
        trie.add(Glob.compileText(glob), i);
        regexes.add(Pattern.compile(glob.replace("*", ".*")));
      }
      for (int i = 0; i < 30; i++) {
        String text = random.pickSequence(10, "a", "b", "/");
        List<Integer> expected =
            IntStream.range(0, 30)
                .filter(n -> regexes.get(n).matcher(text).matches())
                .boxed()
                .toList();
        assertThat(trie.find(text))
            .as("%s in %s", text, regexes)
            .containsExactlyInAnyOrderElementsOf(expected);
      }
    }
  }

  @Test
  void pathologicalPatternTerminates() {
    GlobSet globs = new GlobSet(List.of("*a".repeat(31) + "*b"));
    assertThat(globs.matches("a".repeat(8000))).isFalse();
    assertThat(globs.matches("a".repeat(8000) + "b")).isTrue();
  }

  @Test
  void rejectsPatternsThatExceedLimits() {
    assertThatThrownBy(() -> Glob.compileText("*".repeat(33))).hasMessageContaining("32 wildcards");
    assertThatThrownBy(() -> Glob.compileText("a".repeat(2001)))
        .hasMessageContaining("2000 characters");
    assertThatThrownBy(() -> Glob.compileText("a" + Glob.ANY)).hasMessageContaining("noncharacter");
  }
}
