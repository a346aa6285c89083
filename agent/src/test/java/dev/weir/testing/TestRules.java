package dev.weir.testing;

import dev.weir.config.RulesFile;
import dev.weir.config.hocon.InvalidRulesException;
import dev.weir.rule.Rule;
import dev.weir.rule.RuleSet;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Parses rules from the text of a rules file. */
public final class TestRules {
  private TestRules() {}

  public static RuleSet parseFile(String text) {
    try {
      Path file = Files.createTempFile("rules", ".conf");
      try {
        return new RulesFile(Files.writeString(file, text)).read();
      } finally {
        Files.delete(file);
      }
    } catch (IOException | InvalidRulesException e) {
      throw new AssertionError("cannot read:\n" + text, e);
    }
  }

  /** Returns a {@code method} rule with the guards in {@code text}. */
  public static Rule parseMethodRule(String text) {
    return parseFile("rules { only { method = \"com.acme.Shop.buy\", " + text + " } }")
        .rules
        .get(0);
  }
}
