package dev.weir.cli;

import dev.weir.rule.text.TextFormat;
import java.io.PrintWriter;
import java.util.regex.Pattern;
import picocli.CommandLine;
import picocli.CommandLine.IParameterExceptionHandler;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.UnmatchedArgumentException;

/**
 * Prints a usage error. picocli quotes the arguments that it cannot use, and a misplaced URL or the
 * value of a misspelled option may be a secret, so only plain words are shown.
 */
final class UsageErrorHandler implements IParameterExceptionHandler {
  private static final Pattern PLAIN_WORD = Pattern.compile("[\\w.-]*");
  private static final String MASK = "(masked)";

  @Override
  public int handleParseException(ParameterException error, String[] arguments) {
    String message = String.valueOf(error.getMessage());
    for (int i = 0; i < arguments.length; i++) {
      String argument = arguments[i];
      boolean isOption = argument.startsWith("-");
      boolean isOptionValue = !isOption && i > 0 && arguments[i - 1].startsWith("--");
      if (isOptionValue || !PLAIN_WORD.matcher(argument).matches()) {
        String optionName = isOption ? argument.substring(0, argument.indexOf('=') + 1) : "";
        message = message.replace("'" + argument + "'", "'" + optionName + MASK + "'");
      }
    }
    CommandLine command = error.getCommandLine();
    PrintWriter output = command.getErr();
    output.println(TextFormat.escapeNonPrintable(message));
    if (!UnmatchedArgumentException.printSuggestions(error, output)) {
      command.usage(output);
    }
    return Cli.EXIT_INVALID_INPUT;
  }
}
