package dev.weir.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.weir.config.hocon.InvalidRulesException;
import dev.weir.rule.Rule;
import dev.weir.rule.RuleSet;
import dev.weir.rule.format.RuleFormatter;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * A directory that contains {@code rules.conf}, which is read with an environment that the test
 * sets.
 */
public final class RulesDirectory {
  public final Map<String, String> environment = new HashMap<>();
  final RulesFile file;

  private final Path directory;

  RulesDirectory(Path directory) {
    this.directory = directory;
    this.file = new RulesFile(directory.resolve("rules.conf"), environment);
  }

  /** Returns a file with one rule, {@code r}, whose settings start on line 3. */
  public static String toSingleRuleFile(String settings) {
    return "trusted-proxies = []\nrules { r {\n" + settings + "\n} }\n";
  }

  public Path write(String name, String text) {
    try {
      Path path = directory.resolve(name);
      Files.createDirectories(path.getParent());
      return Files.writeString(path, text);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Reads a valid file, and asserts that its formatted output parses to the same rules. */
  public RuleSet read(String text) throws InvalidRulesException {
    write("rules.conf", text);
    RuleSet rules = file.read();
    String formatted = RuleFormatter.format(rules);
    RuleSet reparsed = new RulesFile(write("printed.conf", formatted)).read();
    assertThat(RuleFormatter.format(reparsed)).isEqualTo(formatted);
    assertThat(reparsed.rules).isEqualTo(rules.rules);
    return rules;
  }

  Rule readRule(String settings) throws InvalidRulesException {
    return read(toSingleRuleFile(settings)).rules.get(0);
  }

  public List<String> readErrors(String text) {
    write("rules.conf", text);
    return readErrors();
  }

  /** Returns the lines of the error message, with file names relative to the directory. */
  List<String> readErrors() {
    InvalidRulesException exception = catchThrowableOfType(InvalidRulesException.class, file::read);
    assertThat(exception).as("the file is rejected").isNotNull();
    return exception.getMessage().replace(directory + File.separator, "").lines().toList();
  }

  public String readSingleError(String text) {
    List<String> errors = readErrors(text);
    assertThat(errors).hasSize(1);
    return errors.get(0);
  }
}
