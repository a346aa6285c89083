package dev.weir.cli;

import dev.weir.config.RulesFile;
import dev.weir.config.hocon.InvalidRulesException;
import dev.weir.rule.format.RuleFormatter;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** The {@code check} command. */
@Command(
    name = "check",
    description = {
      "Validates a rules file and prints the effective rules.",
      "Defaults are filled in and secrets masked. The exit status is 0 or 2."
    })
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class CheckCommand implements Callable<Integer> {
  @Spec private CommandSpec command;

  @Parameters(paramLabel = "FILE", description = "The rules file.")
  private Path file;

  @Override
  public Integer call() throws InvalidRulesException {
    command.commandLine().getOut().print(RuleFormatter.formatMasked(new RulesFile(file).read()));
    return 0;
  }
}
