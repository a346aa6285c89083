package dev.weir.cli.explain;

import dev.weir.config.RulesFile;
import dev.weir.config.TargetTypes;
import dev.weir.config.hocon.InvalidRulesException;
import dev.weir.engine.jdbc.JdbcTarget;
import dev.weir.engine.plan.CallDescription;
import dev.weir.engine.plan.GuardedTarget;
import dev.weir.rule.RuleSet;
import dev.weir.rule.text.TextFormat;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;
import picocli.CommandLine.TypeConversionException;

/** The {@code explain} command. */
@Command(
    name = "explain",
    description = "Prints the rules that would match a call, and the order of their guards.",
    footer = {
      "%nExamples:",
      "  explain rules.conf inbound \"POST /login\"",
      "  explain rules.conf outbound \"GET https://api.example.com/v1/prices\"",
      "  explain rules.conf jdbc jdbc:postgresql://db/orders --sql \"select 1\"",
      "  explain rules.conf method \"com.acme.Pricing.discount(java.lang.String, int)\""
    })
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
public final class ExplainCommand implements Callable<Integer> {
  @Spec private CommandSpec command;

  @Parameters(index = "0", paramLabel = "FILE", description = "The rules file.")
  private Path file;

  @Parameters(
      index = "1",
      paramLabel = "TARGET",
      converter = TargetConverter.class,
      description = "inbound, outbound, jdbc or method.")
  private GuardedTarget target;

  @Parameters(index = "2..*", arity = "1..*", paramLabel = "CALL", description = "The call.")
  private List<String> callArguments;

  @Option(names = "--sql", paramLabel = "TEXT", description = "For jdbc: the statement.")
  private @Nullable String sql;

  @Option(names = "--connect", description = "For jdbc: getting a connection, not a statement.")
  private boolean connect;

  @Override
  public Integer call() throws InvalidRulesException {
    CallDescription call;
    try {
      call = parseCall();
    } catch (IllegalArgumentException e) {
      throw new ParameterException(command.commandLine(), String.valueOf(e.getMessage()), e);
    }
    RuleSet rules = new RulesFile(file).read();
    if (rules.remote != null) {
      command
          .commandLine()
          .getErr()
          .println(
              TextFormat.escapeNonPrintable(
                  "These are the file's own rules; those at "
                      + rules.remote.location
                      + " replace them."));
    }
    for (String line : new ExplainReport(rules, call).formatLines()) {
      command.commandLine().getOut().println(TextFormat.escapeNonPrintable(line));
    }
    return 0;
  }

  private CallDescription parseCall() {
    String text = String.join(" ", callArguments).trim();
    if (sql == null && !connect) {
      return target.parseCall(text);
    }
    if (!target.executesSql()) {
      throw new IllegalArgumentException("--sql and --connect are for jdbc calls only");
    }
    return JdbcTarget.parseCall(text, sql, connect);
  }

  /** Finds a target type by its name, ignoring case. */
  static final class TargetConverter implements ITypeConverter<GuardedTarget> {
    @Override
    public GuardedTarget convert(String name) {
      for (GuardedTarget target : TargetTypes.ALL) {
        if (target.toString().equalsIgnoreCase(name)) {
          return target;
        }
      }
      String names = TargetTypes.ALL.toString().toUpperCase(Locale.ROOT);
      throw new TypeConversionException(
          "expected one of " + names + " (case-insensitive) but was '" + name + "'");
    }
  }
}
