package dev.weir.cli;

import dev.weir.cli.attach.AttachCommand;
import dev.weir.cli.explain.ExplainCommand;
import dev.weir.config.hocon.InvalidRulesException;
import java.io.OutputStreamWriter;
import java.io.PrintWriter;
import java.nio.charset.StandardCharsets;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.IVersionProvider;

/** The command line. */
@Command(
    name = "java -jar weir-agent.jar",
    description = {
      "Rate limits, circuit breakers and bulkheads for unmodified Java apps.",
      "To protect one: java -javaagent:weir-agent.jar=rules.conf -jar app.jar"
    },
    scope = CommandLine.ScopeType.INHERIT,
    mixinStandardHelpOptions = true,
    versionProvider = Cli.VersionProvider.class,
    subcommands = {
      CheckCommand.class,
      ExplainCommand.class,
      AttachCommand.class,
      StatusCommand.class,
      SuggestCommand.class
    })
public final class Cli {
  /**
   * The exit status for an invalid rules file. picocli uses the same status for invalid arguments.
   */
  public static final int EXIT_INVALID_INPUT = 2;

  private Cli() {}

  /** Runs a command, and returns its exit status. */
  public static int run(String[] args) {
    CommandLine commandLine = createCommandLine();
    // The output of check is a rules file, and those are UTF-8 on every system.
    commandLine.setOut(new PrintWriter(new OutputStreamWriter(System.out, StandardCharsets.UTF_8)));
    try {
      return commandLine.execute(args);
    } finally {
      commandLine.getOut().flush();
    }
  }

  static CommandLine createCommandLine() {
    return new CommandLine(new Cli())
        .setExpandAtFiles(false)
        .setParameterExceptionHandler(new UsageErrorHandler())
        .setExecutionExceptionHandler((exception, command, parseResult) -> {
          if (!(exception instanceof InvalidRulesException
              || exception instanceof CommandException)) {
            throw exception;
          }
          command.getErr().println(exception.getMessage());
          return exception instanceof InvalidRulesException
              ? EXIT_INVALID_INPUT
              : CommandLine.ExitCode.SOFTWARE;
        });
  }

  static final class VersionProvider implements IVersionProvider {
    @Override
    public String[] getVersion() {
      String version = Cli.class.getPackage().getImplementationVersion();
      return new String[] {"Weir " + (version == null ? "(not packaged)" : version)};
    }
  }
}
