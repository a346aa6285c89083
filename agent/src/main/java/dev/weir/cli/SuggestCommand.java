package dev.weir.cli;

import dev.weir.rule.text.TextFormat;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Spec;

/** The {@code suggest} command. */
@Command(
    name = "suggest",
    description = {
      "Drafts a rules file, in observe mode, from the traffic that an app has had.",
      "The app needs discover = true and an admin port in its rules file."
    })
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class SuggestCommand implements Callable<Integer> {
  @Spec private CommandSpec command;
  @Mixin private AdminClient adminClient;

  @Override
  public Integer call() throws CommandException {
    String draft = adminClient.fetchJson("suggest.json", "draft").getString("draft");
    if (draft == null) {
      throw new CommandException(
          "that app is not recording its traffic; add discover = true to its rules file, use it for a while, and ask again");
    }
    for (String line : draft.trim().split("\n", -1)) {
      command.commandLine().getOut().println(TextFormat.escapeNonPrintable(line));
    }
    return 0;
  }
}
