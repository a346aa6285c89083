package dev.weir.config;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.config.hocon.InvalidRulesException;
import dev.weir.rule.RuleSet;
import dev.weir.rule.format.RuleFormatter;
import dev.weir.rule.text.TextFormat;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.regex.Pattern;

/** The input is a rules file and, after a zero byte, an {@code other.conf} that it may include. */
public final class RulesFuzzer {
  /** Matches the syntax that an include needs to refer to a file outside its directory. */
  private static final Pattern PATH_TRAVERSAL = Pattern.compile("\"/|\"\\w+:|\\.\\.|\\\\");

  private static final Map<String, String> ENVIRONMENT = Map.of("RATE", "5/s", "EMPTY", "");

  private static final Path DIRECTORY = Path.of("target/fuzzed-rules");

  private RulesFuzzer() {}

  public static void fuzzerTestOneInput(byte[] input) throws IOException, InvalidRulesException {
    String octets = new String(input, ISO_8859_1);
    if (octets.contains("include") && PATH_TRAVERSAL.matcher(octets).find()) {
      return;
    }
    Files.createDirectories(DIRECTORY);
    String[] files = octets.split("\0", 2);
    Path mainFile = Files.writeString(DIRECTORY.resolve("rules.conf"), files[0], ISO_8859_1);
    Files.writeString(
        DIRECTORY.resolve("other.conf"), files.length > 1 ? files[1] : "", ISO_8859_1);
    RuleSet rules;
    try {
      rules = new RulesFile(mainFile, ENVIRONMENT).read();
    } catch (InvalidRulesException e) {
      for (String line : e.getMessage().split("\n", -1)) {
        assertThat(line).isNotBlank().isEqualTo(TextFormat.escapeNonPrintable(line));
      }
      return;
    }
    String formatted = RuleFormatter.format(rules);
    Path copy = Files.writeString(DIRECTORY.resolve("printed.conf"), formatted);
    RuleSet reparsed = new RulesFile(copy, Map.of()).read();
    assertThat(RuleFormatter.format(reparsed)).isEqualTo(formatted);
    assertThat(reparsed.rules).isEqualTo(rules.rules);
    assertThat(RuleFormatter.formatMasked(reparsed)).isEqualTo(RuleFormatter.formatMasked(rules));
  }
}
